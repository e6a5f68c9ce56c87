package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"airlock/host/inspect"
	"airlock/shared/fault"
	"airlock/wasm"
)

func (c *cli) capabilities() *cobra.Command {
	return &cobra.Command{
		Use: "capabilities [FILE.wasm]", Short: "Show all that the guest, or another module, could do in this host",
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			module, err := loadModule()
			separate := wasm.Modules()
			if len(args) == 1 {
				separate = nil
				module, err = os.ReadFile(args[0])
				if err != nil {
					err = fault.New(fault.InvalidArgs, "no-module", "the module cannot be read: %v", err).
						Fix("Give the path of a .wasm file, or none for the built-in guest.")
				}
			}
			if err != nil {
				return err
			}
			described, err := inspect.Describe(module, separate)
			if err != nil {
				return err
			}
			if err := c.print(capabilitiesText(described), described); err != nil {
				return err
			}
			return described.Check()
		},
	}
}

func capabilitiesText(d *inspect.Capabilities) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Module: sha256 %s, %d bytes, metered: %t\n", d.SHA256, d.Bytes, d.Metered)
	for _, namespace := range slices.Sorted(maps.Keys(d.Imports)) {
		writeNames(&text, "Imports from "+plainName(namespace), d.Imports[namespace])
	}
	writeNames(&text, "Exports", d.Exports)

	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nHost functions, and their capability:")
	for _, name := range slices.Sorted(maps.Keys(d.HostFunctions)) {
		fmt.Fprintf(table, "  %s\t%s\n", name, d.HostFunctions[name])
	}
	fmt.Fprintln(table, "\nGrants: each tool, its export, and all that it may use:")
	for _, grant := range d.Grants {
		uses := grant.Functions
		if grant.WritesPlaybook {
			uses = append(uses, "stores its site's playbook")
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\n", grant.Tool, cmp.Or(grant.Export, "(no guest)"),
			cmp.Or(strings.Join(uses, ", "), "nothing"))
	}
	table.Flush()

	writeNames(&text, "Browser commands, which the guest sends through cdp_call", d.Commands)
	writeNames(&text, "CDP methods, which only the host sends", d.CDPMethods)
	writeNames(&text, "Page scripts", d.PageScripts)
	for _, module := range d.Modules {
		writeModule(&text, module)
	}
	return text.String()
}

func writeModule(text *strings.Builder, m inspect.ModuleCapabilities) {
	fmt.Fprintf(text, "\nSeparate module %s: sha256 %s, %d bytes\n", m.Name, m.SHA256, m.Bytes)
	if m.Refused != "" {
		fmt.Fprintf(text, "  Refused: %s\n", m.Refused)
	} else {
		fmt.Fprintln(text, "  It is metered, and gets no host function, file, variable or socket.")
	}
	if len(m.Types) > 0 {
		fmt.Fprintf(text, "  Document types: %s\n", strings.Join(m.Types, ", "))
	}
	for _, namespace := range slices.Sorted(maps.Keys(m.Imports)) {
		writeNames(text, "Module "+m.Name+" imports from "+plainName(namespace), m.Imports[namespace])
	}
}

func writeNames(text *strings.Builder, title string, names []string) {
	const width = 100
	fmt.Fprintf(text, "\n%s:\n ", title)
	column := 0
	for _, name := range names {
		name = plainName(name)
		column += 1 + len(name)
		if column > width {
			text.WriteString("\n ")
			column = 1 + len(name)
		}
		text.WriteString(" " + name)
	}
	text.WriteString("\n")
}

// plainName quotes a name that is not one printable word, so that it cannot pass for a line or a column.
func plainName(name string) string {
	if quoted := strconv.QuoteToASCII(name); len(quoted) != len(name)+2 || strings.Contains(name, " ") {
		return quoted
	}
	return name
}
