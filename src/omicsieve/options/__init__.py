"""Every option and command, declared once for Python, the command line and the web page.

Nothing here imports a numerical library.
"""
