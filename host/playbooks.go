package host

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"airlock/hostfuncs"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// playbookLimit bounds an export that only reads and writes playbooks.
const playbookLimit = 20 * time.Second

func (c *call) siteInput(site abi.Site, playbook abi.File) *abi.SiteInput {
	return &abi.SiteInput{
		Site: site, Args: string(c.arguments), Playbook: playbook, Now: now(), MaxResultBytes: c.maxResultBytes(),
	}
}

// usePlaybook runs an export that needs no browser, and so no authorisation: a playbook is only knowledge.
func (c *call) usePlaybook(ctx context.Context, arguments browseArguments) (*Result, error) {
	u, err := weburl.Parse(arguments.Site)
	if err != nil {
		return nil, err
	}
	site, err := c.store.Site(u.Origin())
	if err != nil {
		return nil, err
	}
	playbook, err := c.store.Playbook(u)
	if err != nil {
		return nil, err
	}
	out, err := c.runGuest(ctx, c.tool.export, c.siteInput(site.Record(), playbook), hostfuncs.Grant{}, playbookLimit)
	return c.keep(ctx, u, playbook, out, err)
}

func (c *call) listPlaybooks(ctx context.Context) (*Result, error) {
	playbooks, problems := c.store.Playbooks()
	result, err := plainResult(c.runGuest(ctx, c.tool.export, &abi.ListInput{Playbooks: playbooks},
		hostfuncs.Grant{}, playbookLimit))
	if err != nil {
		return nil, err
	}
	for _, problem := range problems {
		result.Text += "\n" + fault.From(problem).Message
	}
	return result, nil
}

// keep stores the playbook in out, if any, and returns the call's result or its failure.
func (c *call) keep(
	ctx context.Context, site *weburl.URL, base abi.File, out abi.Output, failure error,
) (*Result, error) {
	if out.Playbook == "" {
		return plainResult(out, failure)
	}
	// What was learned is kept even if the caller has gone.
	err := c.savePlaybook(context.WithoutCancel(ctx), site, base, out)
	if err == nil || failure != nil || fault.Is(err, fault.GuestFailed) || len(c.tool.functions) == 0 {
		return plainResult(out, cmp.Or(failure, err))
	}
	// The requests were sent, and an error would invite sending a write again.
	out.Text += "\nThe playbook was not updated: " + fault.From(err).Message
	return plainResult(out, nil)
}

func (c *call) savePlaybook(ctx context.Context, site *weburl.URL, base abi.File, out abi.Output) error {
	if err := c.checkPlaybook(site, out.Playbook); err != nil {
		return err
	}
	if err := c.trail.Allow("store", "playbook", site.Origin(), "own-playbook"); err != nil {
		return err
	}
	return c.store.SavePlaybook(site, base, out.Playbook, func(current abi.File) (string, error) {
		input := c.siteInput(abi.Site{Origin: site.Origin()}, current)
		input.Update = out.Update
		merged, err := c.runGuest(ctx, abi.ExportPlaybookMerge, input, hostfuncs.Grant{}, playbookLimit)
		if err != nil || merged.Playbook == "" {
			return "", err
		}
		return merged.Playbook, c.checkPlaybook(site, merged.Playbook)
	})
}

// checkPlaybook lets the guest write only a playbook, only of the call's site, and only in a tool that changes one.
func (c *call) checkPlaybook(site *weburl.URL, content string) error {
	var head struct{ Format, Site string }
	var refusal error
	switch {
	case !c.tool.writesPlaybook:
		refusal = hostfuncs.Violation("not-granted", "this tool changes no playbook")
	case len(content) > abi.MaxPlaybookBytes:
		refusal = fault.New(fault.PlaybookInvalid, "playbook-too-large",
			"the playbook would grow past the limit of %d MB, so it is left as it is", abi.MaxPlaybookBytes>>20).
			Fix("Delete endpoints that are not needed from %s.", c.store.PlaybookPath(site))
	case json.Unmarshal([]byte(content), &head) != nil || head.Format != "airlock-playbook" ||
		head.Site != site.Origin():
		refusal = hostfuncs.Violation("foreign-playbook", "what it would store is not a playbook of "+site.Origin())
	default:
		return nil
	}
	return c.trail.Refuse("store", "playbook", site.Origin(), refusal)
}
