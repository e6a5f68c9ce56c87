// Package host is Airlock as a library: make a [Host] from the guest's bytes, then [Host.Call] its tools.
// Package mcpserver offers a Host over MCP. docs/embedding.md says how another module imports this one and gets the
// guest.
//
// A call flows one way. The tool table (tools.go) checks its arguments; the tool builds a grant from
// the settings and the user's approvals; the guest runs on a fresh instance and reaches the world only
// through package hostfuncs.
package host

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"airlock/host/internal/modules"
	"airlock/host/internal/proxyscript"
	"airlock/host/internal/store"
	"airlock/host/internal/sysproxy"
	"airlock/host/sandbox"
	"airlock/host/settings"
	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/browser"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// Options configure a [Host].
type Options struct {
	// Module is the guest, as package wasm gives it.
	Module []byte
	// Modules are the separate modules, as wasm.Modules gives them. Without them, documents such as PDFs are
	// refused and no proxy script is run. Each costs nothing until its first use.
	Modules map[string]func() ([]byte, error)
	// Settings defaults to [settings.Default].
	Settings *settings.Settings
	// Home is the folder for the audit log, the compile cache and what recon stores. It defaults to [settings.Home].
	Home string
	// OneCall says that the process ends after one call, so that nothing is prepared for the next.
	OneCall bool
}

// Host runs Airlock's tools. It is safe for concurrent use. Close it when done.
type Host struct {
	settings    settings.Settings
	home        string
	sandbox     *sandbox.Sandbox
	modules     *modules.Set
	network     *egress.Network
	browser     *browser.Browser
	log         *audit.Log
	store       store.Store
	systemProxy sysproxy.Reader
	proxyScript proxyscript.Runner
	// fetches holds a token for each fetch in progress.
	fetches chan struct{}
	reader  reader
	// rendered holds the hosts whose scripts the user has agreed to run.
	rendered sync.Map
	// unreported maps a site to what a cancelled call could not tell of its writes.
	unreported sync.Map
}

// New checks the settings and the module's imports. It returns while the module still compiles.
func New(options Options) (_ *Host, err error) {
	h := &Host{settings: settings.Default(), home: options.Home}
	if options.Settings != nil {
		h.settings = *options.Settings
	}
	if err := h.settings.Check(); err != nil {
		return nil, err
	}
	if h.settings.UserAgent == "" {
		h.settings.UserAgent = "airlock/" + Version
	}
	if h.home == "" {
		h.home, err = settings.Home()
		if err != nil {
			return nil, err
		}
	}
	h.settings = h.settings.Resolved(h.home)
	roots, err := settings.ReadCertificates(h.settings.CAFile)
	if err != nil {
		return nil, err
	}
	// Node goes on without it too; doctor reports it.
	nodeRoots, _ := settings.ReadCertificates(os.Getenv(settings.NodeCAVar))
	roots = slices.Concat(roots, nodeRoots)
	var rootsPEM []byte
	for _, root := range roots {
		rootsPEM = append(rootsPEM, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Raw})...)
	}

	h.sandbox, err = sandbox.Load(options.Module, sandbox.Options{
		MemoryLimit: abi.MemoryLimit(h.settings.MaxResponseBytes), CacheDir: filepath.Join(h.home, "airlock", "cache"),
		KeepSpare: !options.OneCall,
	})
	if err != nil {
		return nil, err
	}
	h.modules = modules.New(options.Modules, filepath.Join(h.home, "airlock", "cache", "modules"))
	h.network = egress.New(roots)
	go h.network.Warm()
	h.log = openLog(h.home)
	h.store = reconStore(h.home)
	h.fetches = make(chan struct{}, h.settings.MaxConcurrentRequests)
	h.reader.keeps = !options.OneCall
	h.browser = browser.New(browser.Config{
		Profile: h.store.Profile(), ChromePath: h.settings.ChromePath, Network: h.network,
		ExtraRoots: rootsPEM, MaxResponseBytes: h.settings.MaxResponseBytes,
	})
	return h, nil
}

func reconStore(home string) store.Store { return store.Store{Dir: filepath.Join(home, "web-recon")} }

// Settings returns the settings in force, with every default filled in. Do not change their lists.
func (h *Host) Settings() settings.Settings { return h.settings }

// Close ends the browser, the calls in progress and every connection.
func (h *Host) Close() error {
	err := h.browser.Close()
	h.reader.copies.Close()
	h.proxyScript.Forget()
	h.modules.Close()
	h.sandbox.Close()
	h.network.Close()
	return err
}

// Request is one call of a tool.
type Request struct {
	// Tool is the name of one of [Tools].
	Tool string
	// Arguments is a JSON object, or anything that encoding/json turns into one.
	Arguments any
	// Ask puts a question to the user. An error, like a nil Ask, means that nobody can be asked.
	Ask func(ctx context.Context, question string) (yes bool, err error)
	// Progress, if set, hears what a long call is doing.
	Progress func(message string)
	// MaxResultBytes, if set, is the most text that the caller's model is shown whole. The maxResultBytes setting wins.
	MaxResultBytes int
}

// Result is a tool's answer.
type Result struct {
	// Text is for the model. It may hold a page's words, control characters included.
	Text string
	// Structured holds the same facts, for encoding/json.
	Structured any
	// Closed, after web_browser_login, closes with the window.
	Closed <-chan struct{}
}

// call is a request on its way through a tool.
type call struct {
	*Host
	Request
	tool      *Tool
	arguments []byte
	trail     audit.Trail
	clock     *deadline
}

// Call runs a tool. Every error is a [*fault.Error].
func (h *Host) Call(ctx context.Context, request Request) (*Result, error) {
	tool := findTool(request.Tool)
	if tool == nil {
		return nil, fault.New(fault.InvalidArgs, "unknown-tool", "%.60q is not a tool", request.Tool).
			Fix("`airlock capabilities` lists the tools.")
	}
	c := &call{Host: h, Request: request, tool: tool, trail: h.log.Trail(tool.Name)}
	result, err := c.run(ctx)
	if err == nil {
		result.Text = c.fit(result.Text)
		return result, nil
	}
	if ctx.Err() != nil && fault.From(err).Reason != "cancelled-after-writes" { // that one says what was sent
		err = fault.New(fault.Aborted, "cancelled", "the call was cancelled").
			Fix("Call again if the result is still wanted.")
	}
	return nil, c.fitFailure(fault.From(c.recordFailure(err)))
}

func (c *call) run(ctx context.Context) (result *Result, err error) {
	defer func() {
		if bug := recover(); bug != nil { // it would otherwise end every other call too
			err = fault.New(fault.ProviderError, "host-panic", "Airlock hit a bug: %v", bug).
				Fix("Please report it, with the call that caused it.")
		}
	}()
	c.arguments, err = json.Marshal(c.Arguments)
	if err == nil {
		c.arguments, err = c.tool.arguments.Check("", c.arguments)
	}
	if err != nil {
		return nil, fault.New(fault.InvalidArgs, "bad-arguments", "%v", err).
			Fix("%s takes %s.", c.tool.Name, c.tool.arguments.Usage())
	}
	return c.tool.run(c, ctx)
}

// decode gives a tool its checked arguments.
func decode[Arguments any](
	run func(*call, context.Context, Arguments) (*Result, error),
) func(*call, context.Context) (*Result, error) {
	return func(c *call, ctx context.Context) (*Result, error) {
		var arguments Arguments
		if err := json.Unmarshal(c.arguments, &arguments); err != nil {
			return nil, err
		}
		return run(c, ctx, arguments)
	}
}

func (c *call) progress(message string) {
	if c.Progress != nil {
		c.Progress(message)
	}
}
