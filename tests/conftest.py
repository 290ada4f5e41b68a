import logging

# Whether anything has to be compiled must not change what a test finds in the log.
logging.getLogger("structsum.compiling").setLevel(logging.ERROR)
