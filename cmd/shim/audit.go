package main

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"airlock/host/inspect"
	"airlock/host/settings"
)

func (c *cli) audit() *cobra.Command {
	var filter inspect.AuditFilter
	var last uint
	command := &cobra.Command{
		Use: "audit", Short: "Show the audit log", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			home, err := settings.Home()
			if err != nil {
				return err
			}
			entries, unreadable, err := inspect.ReadAudit(home, filter)
			if err != nil {
				return err
			}
			if unreadable > 0 {
				fmt.Fprintf(os.Stderr, "Lines of the log that are not entries, and are left out: %d\n", unreadable)
			}
			if last > 0 && last < uint(len(entries)) {
				entries = entries[uint(len(entries))-last:]
			}
			return c.print(auditText(entries), map[string]any{"entries": append([]inspect.AuditEntry{}, entries...)})
		},
	}
	flags := command.Flags()
	flags.StringVar(&filter.Call, "call", "", "only the call with this `ID`")
	flags.StringVar(&filter.Host, "host", "", "only this `HOST`; *.example.com is its subdomains")
	flags.StringVar(&filter.Verdict, "verdict", "", "only this `VERDICT`: allowed, refused or failed")
	flags.Func("since",
		"only from `TIME` on: a span before now (90m, 7d), a local date or time, or RFC 3339", timeFlag(&filter.Since))
	flags.Func("until", "only up to `TIME`", timeFlag(&filter.Until))
	flags.UintVar(&last, "last", 0, "only the last `N` entries")
	return command
}

func timeFlag(target *time.Time) func(string) error {
	return func(text string) error {
		count, inDays := strings.CutSuffix(text, "d")
		if days, err := strconv.ParseUint(count, 10, 16); err == nil && inDays {
			*target = time.Now().AddDate(0, 0, -int(days))
			return nil
		}
		if span, err := time.ParseDuration(text); err == nil {
			*target = time.Now().Add(-span.Abs())
			return nil
		}
		for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", time.DateOnly} {
			if moment, err := time.ParseInLocation(layout, text, time.Local); err == nil {
				*target = moment
				return nil
			}
		}
		return fmt.Errorf("give a span such as 90m or 7d, or a time such as %q", time.Now().Format(time.DateTime))
	}
}

func auditText(entries []inspect.AuditEntry) string {
	if len(entries) == 0 {
		return "No entries match."
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TIME\tCALL\tTOOL\tCAPABILITY\tACTION\tVERDICT\tREASON\tTARGET")
	for _, e := range entries {
		fmt.Fprint(table, e.Time.Local().Format(time.DateTime))
		for _, cell := range []string{e.Call, e.Tool, e.Capability, e.Action, e.Verdict, e.Reason, e.Target} {
			fmt.Fprint(table, "\t", plainName(cmp.Or(cell, "-")))
		}
		fmt.Fprintln(table)
	}
	table.Flush()
	return text.String()
}
