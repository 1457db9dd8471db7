from eigenrank.cli import main

main()
