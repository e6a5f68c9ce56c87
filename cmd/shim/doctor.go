package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"airlock/host/inspect"
	"airlock/wasm"
)

func (c *cli) doctor() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Args: cobra.NoArgs,
		Short: "Check the settings, the guest, the proxy, DNS, the browser, approvals and the data folder",
		RunE: func(command *cobra.Command, _ []string) error {
			findings := inspect.Diagnose(command.Context(), loadModule, wasm.Modules(), c.settingsFile)
			var text strings.Builder
			healthy := true
			for _, finding := range findings {
				healthy = healthy && finding.State != inspect.StateProblem
				fmt.Fprintf(&text, "%-8s %-9s %s\n", finding.State, finding.Part, finding.Detail)
				if finding.Fix != "" {
					fmt.Fprintf(&text, "%18s Fix: %s\n", "", finding.Fix)
				}
			}
			err := c.print(text.String(), map[string]any{"ok": healthy, "findings": findings})
			if err != nil || healthy {
				return err
			}
			return errReported
		},
	}
}
