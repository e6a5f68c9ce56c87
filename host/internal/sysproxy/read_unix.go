//go:build !windows

package sysproxy

import (
	"context"
	"os/exec"
	"runtime"
	"time"

	"airlock/shared/proxyconf"
)

const readTimeout = 3 * time.Second

func read() func(*proxyconf.Config) {
	if runtime.GOOS == "darwin" {
		return fromProgram((*proxyconf.Config).AddMacOS, "/usr/sbin/scutil", "--proxy")
	}
	return fromProgram((*proxyconf.Config).AddGNOME, "gsettings", "list-recursively", "org.gnome.system.proxy")
}

// fromProgram returns nil where the program is missing or fails, as gsettings does without GNOME.
func fromProgram(add func(*proxyconf.Config, string), program string, arguments ...string) func(*proxyconf.Config) {
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, program, arguments...)
	command.WaitDelay = time.Second
	output, err := command.Output()
	if err != nil {
		return nil
	}
	return func(config *proxyconf.Config) { add(config, string(output)) }
}
