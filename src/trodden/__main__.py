from trodden.cli import main

main()
