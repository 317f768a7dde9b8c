"""The rules of human work. Like the kernel they are pure, and act on one `Run`."""
