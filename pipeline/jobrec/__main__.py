from jobrec.cli import main

main()
