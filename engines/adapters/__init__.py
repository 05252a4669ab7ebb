"""Games and engines that users bring, behind the same interface as ours."""
