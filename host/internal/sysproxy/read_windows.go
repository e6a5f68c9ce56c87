package sysproxy

import (
	"strings"

	"golang.org/x/sys/windows/registry"

	"airlock/shared/proxyconf"
)

// read takes an absent key or value as unset, which is what Windows means by it.
func read() func(*proxyconf.Config) {
	// A variable set with setx is here, but not in a process that was already running.
	variables := map[string]string{}
	if key, err := registry.OpenKey(registry.CURRENT_USER, `Environment`, registry.QUERY_VALUE); err == nil {
		defer key.Close()
		for _, name := range []string{"https_proxy", "http_proxy", "all_proxy", "no_proxy"} {
			variables[name], _, _ = key.GetStringValue(name)
		}
	}
	var internet proxyconf.InternetSettings
	if key, err := registry.OpenKey(registry.CURRENT_USER,
		`Software\Microsoft\Windows\CurrentVersion\Internet Settings`, registry.QUERY_VALUE); err == nil {
		defer key.Close()
		internet.ProxyEnable, _, _ = key.GetIntegerValue("ProxyEnable")
		internet.ProxyServer, _, _ = key.GetStringValue("ProxyServer")
		internet.ProxyOverride, _, _ = key.GetStringValue("ProxyOverride")
		internet.AutoConfigURL, _, _ = key.GetStringValue("AutoConfigURL")
	}
	return func(config *proxyconf.Config) {
		config.AddEnvironment(proxyconf.UserEnvironment, func(name string) string {
			return variables[strings.ToLower(name)]
		})
		config.AddWindows(internet)
	}
}
