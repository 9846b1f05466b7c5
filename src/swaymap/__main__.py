from swaymap.cli.app import main

main()
