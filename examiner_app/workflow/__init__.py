"""The operations that the window and the command line share, such as importing and examining scans."""
