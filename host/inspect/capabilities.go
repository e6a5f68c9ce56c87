package inspect

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"airlock/host/internal/browsing"
	"airlock/host/internal/modules"
	"airlock/host/internal/sandbox"
	"airlock/host/internal/tools"
	"airlock/hostfuncs"
	"airlock/hostfuncs/browser"
	"airlock/shared/abi"
)

// Capabilities is all that a module could do in this host. Each part is read from the module, or from
// the table that enforces it.
type Capabilities struct {
	SHA256 string `json:"sha256"`
	Bytes  int    `json:"bytes"`
	*sandbox.Surface
	// Refused says why the host would not load the module.
	Refused string `json:"refused,omitempty"`
	// HostFunctions maps each to its capability.
	HostFunctions map[string]string `json:"hostFunctions"`
	Grants        []ToolGrant       `json:"grants"`
	// Commands are what a guest may ask of the browser; the host carries them out with CDPMethods and PageScripts.
	Commands    []string             `json:"browserCommands"`
	CDPMethods  []string             `json:"cdpMethods"`
	PageScripts []string             `json:"pageScripts"`
	Modules     []ModuleCapabilities `json:"modules,omitempty"`
}

// ModuleCapabilities describes a separate module. Its imports reach no file, variable or socket.
type ModuleCapabilities struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
	Bytes  int    `json:"bytes"`
	// Imports lists functions by namespace.
	Imports map[string][]string `json:"imports"`
	// Types are the document types that need it.
	Types []string `json:"types,omitempty"`
	// Refused says why the host would not run the module.
	Refused string `json:"refused,omitempty"`
}

// ToolGrant is the most that one tool's guest is granted. A tool with no Export runs no guest.
type ToolGrant struct {
	Tool           string   `json:"tool"`
	Export         string   `json:"export,omitempty"`
	Functions      []string `json:"functions"`
	WritesPlaybook bool     `json:"writesPlaybook"`
}

// Describe returns the capabilities of a guest and of any separate modules, without running them.
func Describe(module []byte, separate map[string]func() ([]byte, error)) (*Capabilities, error) {
	surface, err := sandbox.Inspect(module)
	if err != nil {
		return nil, err
	}
	allowed := browser.Surface()
	allowed.Commands = append(allowed.Commands, browsing.JobCommands...)
	described := &Capabilities{
		SHA256: fmt.Sprintf("%x", sha256.Sum256(module)), Bytes: len(module), Surface: surface,
		HostFunctions: map[string]string{},
		Commands:      allowed.Commands, CDPMethods: allowed.Methods, PageScripts: allowed.Scripts,
	}
	if err := surface.Check(); err != nil {
		described.Refused = err.Error()
	}
	for _, function := range hostfuncs.Functions() {
		described.HostFunctions[function.Name] = function.Capability
	}
	for _, tool := range tools.All() {
		powers := tool.Powers
		described.Grants = append(described.Grants,
			ToolGrant{tool.Name, powers.Export, append([]string{}, powers.Functions...), powers.WritesPlaybook})
	}
	described.Modules, err = describeModules(separate)
	return described, err
}

func describeModules(sources map[string]func() ([]byte, error)) (described []ModuleCapabilities, err error) {
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		module, err := sources[name]()
		if err != nil {
			return nil, err
		}
		surface, err := sandbox.Inspect(module)
		if err != nil {
			return nil, err
		}
		m := ModuleCapabilities{
			Name: name, SHA256: fmt.Sprintf("%x", sha256.Sum256(module)), Bytes: len(module), Imports: surface.Imports,
		}
		if err := modules.Check(surface); err != nil {
			m.Refused = err.Error()
		}
		for _, t := range abi.DocumentTypes() {
			if slices.Contains(t.Modules, name) {
				m.Types = append(m.Types, t.Name)
			}
		}
		described = append(described, m)
	}
	return described, nil
}
