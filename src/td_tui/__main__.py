from td_tui.cli.main import main

main()
