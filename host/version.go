package host

// Version is Airlock's version.
const Version = "0.1.0"
