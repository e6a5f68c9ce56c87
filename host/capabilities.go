package host

import (
	"crypto/sha256"
	"fmt"

	"airlock/host/sandbox"
	"airlock/hostfuncs"
	"airlock/hostfuncs/browser"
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
	Commands    []string `json:"browserCommands"`
	CDPMethods  []string `json:"cdpMethods"`
	PageScripts []string `json:"pageScripts"`
}

// ToolGrant is the most that one tool's guest is granted. A tool with no Export runs no guest.
type ToolGrant struct {
	Tool           string   `json:"tool"`
	Export         string   `json:"export,omitempty"`
	Functions      []string `json:"functions"`
	WritesPlaybook bool     `json:"writesPlaybook"`
}

// Describe returns the capabilities of module without running it.
func Describe(module []byte) (*Capabilities, error) {
	surface, err := sandbox.Inspect(module)
	if err != nil {
		return nil, err
	}
	allowed := browser.Surface()
	described := &Capabilities{
		SHA256: fmt.Sprintf("%x", sha256.Sum256(module)), Bytes: len(module), Surface: surface, HostFunctions: map[string]string{},
		Commands: allowed.Commands, CDPMethods: allowed.Methods, PageScripts: allowed.Scripts,
	}
	if err := surface.Check(); err != nil {
		described.Refused = err.Error()
	}
	for _, function := range hostfuncs.Functions() {
		described.HostFunctions[function.Name] = function.Capability
	}
	for _, tool := range tools {
		described.Grants = append(described.Grants, ToolGrant{tool.Name, tool.export, append([]string{}, tool.functions...), tool.writesPlaybook})
	}
	return described, nil
}
