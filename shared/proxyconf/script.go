package proxyconf

// ScriptAdvice tells the user of a source that has only a PAC script what to do.
func (s *Source) ScriptAdvice() string {
	return s.Name + " sets only a proxy script (PAC), which Airlock does not evaluate. " +
		"Name the proxy that it uses in the proxy setting or in https_proxy, such as http://127.0.0.1:7890."
}
