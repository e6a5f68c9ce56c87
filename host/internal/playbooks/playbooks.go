// Package playbooks hands a site's playbook to the guest, and stores what the guest makes of it. The guest may write
// only the playbook of the call's site, and a playbook grants nothing.
package playbooks

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"airlock/host/internal/call"
	"airlock/host/internal/guests"
	"airlock/host/internal/store"
	"airlock/hostfuncs"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// timeLimit bounds an export that only reads and writes playbooks.
const timeLimit = 20 * time.Second

// Library is the stored playbooks. It is safe for concurrent use.
type Library struct {
	Store  store.Store
	Runner *guests.Runner
}

// Arguments is what the host reads of the playbook tools' arguments.
type Arguments struct{ Site string }

// Target is the site, for the audit log.
func (a Arguments) Target() string { return a.Site }

// Input is what a guest gets for a call about one site.
func Input(c *call.Call, site abi.Site, playbook abi.File) *abi.SiteInput {
	return &abi.SiteInput{
		Site: site, Args: c.Arguments, Playbook: playbook, Now: store.Now(), MaxResultBytes: c.MaxResultBytes,
	}
}

// Use runs a tool on one site's playbook. It needs no browser, and so no authorisation.
func (l *Library) Use(ctx context.Context, c *call.Call, arguments Arguments) (*call.Result, error) {
	u, err := weburl.Parse(arguments.Site)
	if err != nil {
		return nil, err
	}
	site, err := l.Store.Site(u.Origin())
	if err != nil {
		return nil, err
	}
	playbook, err := l.Store.Playbook(u)
	if err != nil {
		return nil, err
	}
	out, err := l.Runner.Run(ctx, c, c.Export, Input(c, site.Record(), playbook), hostfuncs.Grant{}, timeLimit)
	return l.Keep(ctx, c, u, playbook, out, err)
}

// List is the web_playbook_list tool.
func (l *Library) List(ctx context.Context, c *call.Call, _ struct{}) (*call.Result, error) {
	playbooks, problems := l.Store.Playbooks()
	input := &abi.ListInput{Playbooks: playbooks}
	result, err := guests.JSONResult(l.Runner.Run(ctx, c, c.Export, input, hostfuncs.Grant{}, timeLimit))
	if err != nil {
		return nil, err
	}
	for _, problem := range problems {
		result.Text += "\n" + fault.From(problem).Message
	}
	return result, nil
}

// Keep stores the playbook in out, if any, and returns the call's result or its failure.
func (l *Library) Keep(
	ctx context.Context, c *call.Call, site *weburl.URL, base abi.File, out abi.Output, failure error,
) (*call.Result, error) {
	if out.Playbook == "" {
		return guests.JSONResult(out, failure)
	}
	// What was learned is kept even if the caller has gone.
	err := l.save(context.WithoutCancel(ctx), c, site, base, out)
	if err == nil || failure != nil || fault.Is(err, fault.GuestFailed) || len(c.Functions) == 0 {
		return guests.JSONResult(out, cmp.Or(failure, err))
	}
	// The requests were sent, and an error would invite sending a write again.
	out.Text += "\nThe playbook was not updated: " + fault.From(err).Message
	return guests.JSONResult(out, nil)
}

func (l *Library) save(ctx context.Context, c *call.Call, site *weburl.URL, base abi.File, out abi.Output) error {
	if err := l.check(c, site, out.Playbook); err != nil {
		return err
	}
	if err := c.Trail.Allow("store", "playbook", site.Origin(), "own-playbook"); err != nil {
		return err
	}
	return l.Store.SavePlaybook(site, base, out.Playbook, func(current abi.File) (string, error) {
		input := Input(c, abi.Site{Origin: site.Origin()}, current)
		input.Update = out.Update
		merged, err := l.Runner.Run(ctx, c, abi.ExportPlaybookMerge, input, hostfuncs.Grant{}, timeLimit)
		if err != nil || merged.Playbook == "" {
			return "", err
		}
		return merged.Playbook, l.check(c, site, merged.Playbook)
	})
}

// check lets the guest write only a playbook, only of the call's site, and only in a tool that changes one.
func (l *Library) check(c *call.Call, site *weburl.URL, content string) error {
	var head struct{ Format, Site string }
	var refusal error
	switch {
	case !c.WritesPlaybook:
		refusal = hostfuncs.Violation("not-granted", "this tool changes no playbook")
	case len(content) > abi.MaxPlaybookBytes:
		refusal = fault.New(fault.PlaybookInvalid, "playbook-too-large",
			"the playbook would grow past the limit of %d MB, so it is left as it is", abi.MaxPlaybookBytes>>20).
			Fix("Delete endpoints that are not needed from %s.", l.Store.PlaybookPath(site))
	case json.Unmarshal([]byte(content), &head) != nil || head.Format != "airlock-playbook" ||
		head.Site != site.Origin():
		refusal = hostfuncs.Violation("foreign-playbook", "what it would store is not a playbook of "+site.Origin())
	default:
		return nil
	}
	return c.Trail.Refuse("store", "playbook", site.Origin(), refusal)
}
