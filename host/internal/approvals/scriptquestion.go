package approvals

// SkipScript asks to go on without the system's proxy script, which cannot be used for the given cause.
func SkipScript(name, cause string) Question {
	return Question{
		action: "skip-script", target: name, what: "going on without the system's proxy script (" + cause + ")",
		otherwise: "The user can join the script's network, name a proxy in the proxy setting, or set proxy: direct.",
	}.saying(say("Connect directly, without your system's proxy script?"),
		say("%s cannot be loaded, which is normal away from the office.", escape(name)),
		say("A yes lasts until the script loads, or Airlock stops."))
}
