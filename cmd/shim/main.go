// Command shim is Airlock's command line and MCP server, built as airlock. Most commands turn their words and flags
// into one call of a tool of package host: see tools.go.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"airlock/host"
	"airlock/host/mcpserver"
	"airlock/host/settings"
	"airlock/shared/fault"
	"airlock/wasm"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

// oneCallHeap is the size at which a command starts to collect garbage.
const oneCallHeap = 256 << 20

// serverHeap is the size near which a server collects garbage eagerly. Compiling makes much of it.
const serverHeap = 160 << 20

// errReported ends a command whose output has already said what is wrong.
var errReported = errors.New("reported")

// cli holds the flags that every command takes.
type cli struct {
	settingsFile string
	json         bool
}

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	command, err := new(cli).root().ExecuteContextC(ctx)
	failure, isFailure := errors.AsType[*fault.Error](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return exitFailed
	case !isFailure: // cobra's own, or a flag that a command could not read
		failure = fault.New(fault.InvalidArgs, usageReason, "%v", err).Fix("See `%s --help`.", command.CommandPath())
	}
	fmt.Fprintln(os.Stderr, escapeControls(failure.Error()))
	if failure.Reason == usageReason || failure.Reason == "bad-filter" {
		return exitUsage
	}
	return exitFailed
}

// usageReason is the host's name for arguments that do not fit a tool.
const usageReason = "bad-arguments"

func (c *cli) root() *cobra.Command {
	root := group("airlock", "The web for AI agents, without the user's network or credentials",
		c.fetch(), c.proxy(), c.site(), c.login(), c.recon(), c.page(), c.replay(), c.flow(), c.jobs(), c.playbook(),
		c.serve(), c.approve(), c.doctor(), c.capabilities(), c.audit(), c.version())
	root.Version, root.SilenceErrors, root.SilenceUsage = host.Version, true, true
	root.SetVersionTemplate("airlock {{.Version}}\n")
	root.PersistentFlags().StringVar(&c.settingsFile, "config", "",
		"read the settings from `FILE` (default $DSH_HOME/airlock/config.yaml)")
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print the structured result")
	return root
}

// group is a command that only holds others, so that running it alone is wrong usage.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{Use: name, Short: short, Args: cobra.ArbitraryArgs, SuggestionsMinimumDistance: 2}
	parent.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			fmt.Fprintln(os.Stderr, parent.UsageString())
			return errors.New("no command is given")
		}
		if near := parent.SuggestionsFor(args[0]); len(near) > 0 {
			return fmt.Errorf("%q is not a command; the nearest is %q", args[0], near[0])
		}
		return fmt.Errorf("%q is not a command", args[0])
	}
	parent.AddCommand(commands...)
	return parent
}

func loadModule() ([]byte, error) {
	module, err := wasm.Module()
	if err != nil {
		return nil, fault.New(fault.GuestFailed, "no-module", "%v", err)
	}
	return module, nil
}

// prepare reads the user's settings, and returns a function that opens a host with them.
func (c *cli) prepare(oneCall bool) (open func() (*host.Host, error), err error) {
	home, err := settings.Home()
	if err != nil {
		return nil, err
	}
	loaded, err := settings.Load(c.settingsFile, home)
	return func() (*host.Host, error) {
		module, err := loadModule()
		if err != nil {
			return nil, err
		}
		return host.New(host.Options{
			Module: module, Modules: wasm.Modules(), Settings: &loaded, Home: home, OneCall: oneCall,
		})
	}, err
}

// withHost runs one call's worth of work on a host, and closes it.
func (c *cli) withHost(use func(*host.Host) error) error {
	// Collecting garbage would cost a quarter of so short a life.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(oneCallHeap)
	open, err := c.prepare(true)
	if err != nil {
		return err
	}
	h, err := open()
	if err != nil {
		return err
	}
	defer h.Close()
	return use(h)
}

func (c *cli) serve() *cobra.Command {
	return &cobra.Command{
		Use: "serve", Short: "Offer the tools over MCP, on standard input and output", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// A client that dies mid-answer must not end us before the browser has saved its sign-ins.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			debug.SetMemoryLimit(serverHeap)
			open, err := c.prepare(false)
			if err == nil {
				err = mcpserver.Serve(command.Context(), func() (*host.Host, error) {
					h, err := open()
					if err == nil {
						go h.Prepare(command.Context())
					}
					return h, err
				})
			}
			if err != nil {
				return fault.From(err)
			}
			return nil
		},
	}
}

func (c *cli) version() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return c.print("airlock "+host.Version, map[string]string{"version": host.Version})
		},
	}
}
