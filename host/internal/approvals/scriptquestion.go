package approvals

// SkipScript asks to go on without the system's proxy script, which cannot be used for the given cause.
func SkipScript(name, cause string) Question {
	return Question{
		action: "skip-script", target: name, what: "going on without the system's proxy script (" + cause + ")",
		text: "Connect directly, without your system's proxy script?\n" +
			escape(name) + " cannot be loaded, which is normal away from the office.\n" +
			"A yes lasts until the script loads, or Airlock stops.",
		otherwise: "The user can join the script's network, name a proxy in the proxy setting, or set proxy: direct.",
	}
}
