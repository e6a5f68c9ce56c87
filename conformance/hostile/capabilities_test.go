package hostile

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/host"
	"airlock/host/inspect"
	"airlock/shared/fault"
)

// A change to this list is a change to what a reviewer has approved.
var pinnedImports = map[string]string{
	"extism:host/user": "body_read cdp_call cdp_events dns_resolve pinned_get proxy_get proxy_ping",
	"extism:host/env":  "alloc free input_length input_load_u64 input_load_u8 length load_u64 load_u8 output_set store_u64 store_u8",
	"wasi_snapshot_preview1": "args_get args_sizes_get clock_time_get environ_get environ_sizes_get fd_close fd_fdstat_get fd_fdstat_set_flags " +
		"fd_prestat_dir_name fd_prestat_get fd_read fd_write poll_oneoff proc_exit random_get sched_yield",
}

func TestShippedGuestHasExactlyThePinnedImports(t *testing.T) {
	home := lab.NewHome(t, nil)
	var described inspect.Capabilities
	home.Run(t, "capabilities", "--json").Decode(t, &described)
	lab.Equal(t, "namespaces", len(described.Imports), len(pinnedImports))
	for namespace, names := range pinnedImports {
		lab.Equal(t, namespace, strings.Join(described.Imports[namespace], " "), names)
	}
	built, err := os.ReadFile(filepath.Join(lab.Root(t), "wasm", "airlock.wasm"))
	lab.Check(t, err)
	lab.Equal(t, "hash", described.SHA256, fmt.Sprintf("%x", sha256.Sum256(built)))
	lab.Equal(t, "metered", described.Metered, true)

	for _, grant := range described.Grants {
		capabilities := map[string]bool{}
		for _, function := range grant.Functions {
			capabilities[described.HostFunctions[function]] = true
		}
		if capabilities["cdp"] && len(capabilities) > 1 {
			t.Errorf("%s has both the browser and a dial: %v", grant.Tool, grant.Functions)
		}
		if grant.Export != "" && !slices.Contains(described.Exports, grant.Export) {
			t.Errorf("%s runs %s, which the guest does not export", grant.Tool, grant.Export)
		}
	}
	lab.Contains(t, home.Run(t, "capabilities").Want(t, 0).Stdout, described.SHA256, "pinned_get", "web_replay", "Page.navigate", described.PageScripts[0])
}

// importing returns a module that imports one function and has nothing else.
func importing(namespace, name string) string {
	vector := func(text string) string { return string([]byte{byte(len(text))}) + text }
	return "\x00asm\x01\x00\x00\x00" + "\x01" + vector("\x01\x60\x00\x00") + "\x02" + vector("\x01"+vector(namespace)+vector(name)+"\x00\x00")
}

func TestModuleThatImportsMoreIsRefused(t *testing.T) {
	home := lab.NewHome(t, nil)
	for _, extra := range [][2]string{
		{"extism:host/env", "http_request"}, {"extism:host/env", "log_error"}, {"extism:host/user", "exec"},
		{"wasi_snapshot_preview1", "path_open"}, {"wasi_snapshot_preview1", "sock_accept"}, {"env", "alloc"},
	} {
		module := importing(extra[0], extra[1])
		_, err := host.New(host.Options{Module: []byte(module), Home: home.Dir})
		if !fault.Is(err, fault.GuestFailed) || !strings.Contains(err.Error(), extra[1]) {
			t.Errorf("%v: %v", extra, err)
		}
		shown := home.Run(t, "capabilities", lab.WriteFile(t, "extra.wasm", module)).Want(t, 1)
		lab.Contains(t, shown.Stdout, extra[1])
		lab.Contains(t, shown.Stderr, "GUEST_FAILED", extra[1])
	}
	lab.Contains(t, home.Run(t, "capabilities", lab.WriteFile(t, "text.wasm", "hello")).Want(t, 1).Stderr, "not a Wasm module")
	lab.Lacks(t, home.Run(t, "capabilities", lab.WriteFile(t, "odd.wasm", importing("env", "a\x1b[2J\nExports:"))).Stdout, "\x1b", "J\nExports:")
}
