from auv_bringup.cli import main

main()
