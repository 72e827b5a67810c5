"""The Keras networks, and the child process that trains them."""
