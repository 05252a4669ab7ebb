"""The optimizer `learn`: temporal-difference learning from self-play. docs/explanation/method.md gives the method."""
