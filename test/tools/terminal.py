"""terminal.py COMMAND...

Runs the command on a terminal of 60 columns, and types Ctrl-C once it prints "ready".
Prints what the terminal shows, and how the command ended.
"""
import os
import pty
import signal
import sys
import termios

child, terminal = pty.fork()
if child == 0:
    termios.tcsetwinsize(0, (24, 60))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execvp(sys.argv[1], sys.argv[1:])
shown = b""
try:
    while more := os.read(terminal, 4096):
        if b"ready" in more:
            os.write(terminal, b"\x03")
        shown += more
except OSError:  # how a terminal says that its last user has gone
    pass
status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
print(shown.decode().replace("\r", ""))
print(f"ended by signal {-status}" if status < 0 else f"ended with {status}")
