// Package site is the guest's half of recon. [Recon] learns a site's calls into its playbook, and
// [Replay] and [Flow] make them again. Each exported function is one export of the Wasm module.
package site

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/redact"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// Browser is the host's browser, as far as this call's grant opens it.
type Browser interface {
	Call(abi.Command) (*abi.Result, error)
	Events(waitMs int) (*abi.Events, error)
}

// maskingBrowser is the one way in for all that the host says of a site.
type maskingBrowser struct{ Browser }

func (b maskingBrowser) Call(command abi.Command) (*abi.Result, error) {
	result, err := b.Browser.Call(command)
	redact.Message(result)
	return result, err
}

// summarySize bounds a summary, in bytes.
const summarySize = 3000

// open reads the tool's arguments into args, and the playbook.
func open(in abi.SiteInput, args any) (*playbook.Playbook, error) {
	if err := json.Unmarshal([]byte(cmp.Or(in.Args, "{}")), args); err != nil {
		return nil, fault.New(fault.InvalidArgs, "bad-arguments", "cannot read the arguments: %.300v", err).
			Fix("Follow the tool's input schema.")
	}
	return playbook.Open(in.Playbook, in.Site.Origin)
}

// openExisting is open for the tools that have nothing to work on without a playbook.
func openExisting(in abi.SiteInput, args any) (*playbook.Playbook, error) {
	if in.Playbook.Content == nil {
		return nil, fault.New(fault.PlaybookNotFound, "no-playbook", "%s has no playbook yet", in.Site.Origin).
			Fix("Open one of its pages with web_page (airlock page). All that it calls is learned.")
	}
	return open(in, args)
}

// store applies the update, and returns an output that has the host store the result.
func store(in abi.SiteInput, p *playbook.Playbook, update playbook.Update) (out abi.Output, err error) {
	update.At = cmp.Or(update.At, in.Now)
	out.Update, err = playbook.Marshal(update)
	if err != nil {
		return abi.Output{}, err
	}
	p.Apply(update)
	out.Playbook, err = p.Encode()
	if err != nil || out.Playbook == string(in.Playbook.Content) {
		return abi.Output{}, err
	}
	return out, nil
}

// storeOutcomes is store for what replays showed. A playbook that cannot grow must not cost the
// caller the answer to a request that has been sent.
func storeOutcomes(in abi.SiteInput, p *playbook.Playbook, outcomes []playbook.Outcome) abi.Output {
	if len(outcomes) == 0 {
		return abi.Output{}
	}
	out, _ := store(in, p, playbook.Update{Outcomes: outcomes}) // on an error there is nothing to store
	return out
}

func answer(out abi.Output, text string, structured any) (abi.Output, error) {
	var err error
	out.Text = strings.TrimRight(text, "\n")
	out.JSON, err = playbook.Marshal(structured)
	return out, err
}

// Merge applies an earlier call's update to the playbook as another writer has left it.
func Merge(in abi.SiteInput) (abi.Output, error) {
	p, err := playbook.Open(in.Playbook, in.Site.Origin)
	if err != nil {
		return abi.Output{}, err
	}
	var update playbook.Update
	if err := json.Unmarshal([]byte(in.Update), &update); err != nil {
		return abi.Output{}, fault.New(fault.GuestFailed, "bad-update", "cannot read the update: %.300v", err).
			Fix("The host must pass Output.Update on unchanged.")
	}
	p.Apply(update)
	text, err := p.Encode()
	return abi.Output{Playbook: text}, err
}
