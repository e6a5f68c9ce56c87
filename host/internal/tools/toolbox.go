// Package tools is the table of Airlock's tools, and the one way to call them. A tool's row (table.go) has its
// description, the schema of its arguments, the most that its guest may be granted, and the function that does its
// work. [Open] connects those functions to the settings and the network; [Toolbox.Call] runs one.
package tools

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"sync"

	"airlock/host/internal/browsing"
	"airlock/host/internal/fetching"
	"airlock/host/internal/guests"
	"airlock/host/internal/journal"
	"airlock/host/internal/modules"
	"airlock/host/internal/playbooks"
	"airlock/host/internal/routing"
	"airlock/host/internal/sandbox"
	"airlock/host/internal/sites"
	"airlock/host/internal/store"
	"airlock/host/settings"
	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/browser"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
)

// Version is Airlock's version.
const Version = "0.1.0"

// Options are as host.Options describes them.
type Options struct {
	Module   []byte
	Modules  map[string]func() ([]byte, error)
	Settings *settings.Settings
	Home     string
	OneCall  bool
}

// Toolbox holds all that outlives a call. It is safe for concurrent use. Close it when done.
type Toolbox struct {
	// Router has the settings in force.
	Router *routing.Router

	tools     []Tool
	log       *audit.Log
	runner    *guests.Runner
	fetcher   *fetching.Fetcher
	playbooks *playbooks.Library
	driver    *browsing.Driver
	sites     *sites.Registry

	// window is full while a question has Airlock's window.
	window      chan struct{}
	clientNoted sync.Once
}

// Open checks the settings and the module's imports. It returns while the module still compiles.
func Open(options Options) (*Toolbox, error) {
	s, home, err := options.resolve()
	if err != nil {
		return nil, err
	}
	roots, rootsPEM, err := extraRoots(s)
	if err != nil {
		return nil, err
	}
	box, err := sandbox.Load(options.Module, sandbox.Options{
		MemoryLimit: abi.MemoryLimit(s.MaxResponseBytes), CacheDir: CacheDir(home), KeepSpare: !options.OneCall,
	})
	if err != nil {
		return nil, err
	}
	separate := modules.New(options.Modules, filepath.Join(CacheDir(home), "modules"))
	network := egress.New(roots)
	go network.Warm()
	stored := store.In(home)
	chrome := browser.New(browser.Config{
		Profile: stored.Profile(), ChromePath: s.ChromePath, Network: network,
		ExtraRoots: rootsPEM, MaxResponseBytes: s.MaxResponseBytes,
	})

	b := &Toolbox{log: AuditLog(home), window: make(chan struct{}, 1)}
	b.Router = &routing.Router{Settings: s, Network: network, Modules: separate}
	b.runner = guests.NewRunner(box, separate)
	b.fetcher = fetching.New(b.Router, b.runner, chrome, !options.OneCall)
	b.playbooks = &playbooks.Library{Store: stored, Runner: b.runner}
	b.driver = &browsing.Driver{
		Settings: s, Home: home, Browser: chrome, Store: stored, Journal: journal.In(home),
		Router: b.Router, Runner: b.runner, Playbooks: b.playbooks,
	}
	b.sites = &sites.Registry{Store: stored, Router: b.Router, Driver: b.driver}
	b.tools = b.table()
	return b, nil
}

// Prepare is as host.Host describes it.
func (b *Toolbox) Prepare(ctx context.Context) { b.runner.Prepare(ctx) }

// Close ends the browser, the calls in progress and every connection.
func (b *Toolbox) Close() error {
	err := b.driver.Browser.Close()
	b.fetcher.Close()
	b.Router.ForgetScript()
	b.runner.Modules.Close()
	b.runner.Sandbox.Close()
	b.Router.Network.Close()
	return err
}

// AuditLog returns the log under Airlock's home.
func AuditLog(home string) *audit.Log {
	return audit.Open(filepath.Join(home, "airlock", "audit.jsonl"))
}

// CacheDir is the folder under Airlock's home for compiled Wasm.
func CacheDir(home string) string { return filepath.Join(home, "airlock", "cache") }

// resolve checks the settings, and fills in every default.
func (o Options) resolve() (_ *settings.Settings, home string, err error) {
	s := settings.Default()
	if o.Settings != nil {
		s = *o.Settings
	}
	home, err = o.Home, s.Check()
	if err == nil && home == "" {
		home, err = settings.Home()
	}
	s.UserAgent = cmp.Or(s.UserAgent, "airlock/"+Version)
	return new(s.Resolved(home)), home, err
}

// extraRoots returns the authorities that the user trusts beyond the system's: parsed, and as PEM for the browser.
func extraRoots(s *settings.Settings) (roots []*x509.Certificate, encoded []byte, err error) {
	roots, err = settings.ReadCertificates(s.CAFile)
	// Node goes on without a file that it cannot read, too. The doctor reports it.
	nodeRoots, _ := settings.ReadCertificates(os.Getenv(settings.NodeCAVar))
	roots = append(roots, nodeRoots...)
	for _, root := range roots {
		encoded = append(encoded, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Raw})...)
	}
	return roots, encoded, err
}
