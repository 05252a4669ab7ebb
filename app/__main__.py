from plytune.cli import main

main()
