// Package site holds the tools that work on a signed-in site. [Page] and [Recon] work a page and learn its calls into
// the site's playbook; [Replay] and [Flow] make those calls again. Each is one export of the Wasm module.
// A call's work on a page is called a pass (pass.go), and step.go finds the element that each step means.
package site

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/replay"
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

// open decodes the tool's arguments, and reads the playbook or starts one.
func open[Args any](in abi.SiteInput) (args Args, p *playbook.Playbook, err error) {
	err = json.Unmarshal([]byte(cmp.Or(in.Args, "{}")), &args)
	if err == nil {
		p, err = playbook.Open(in.Playbook, in.Site.Origin)
	} else if !fault.Is(err, fault.InvalidArgs) {
		err = invalid("bad-arguments", "cannot read the arguments: %.300v", err).Fix("Follow the tool's input schema.")
	}
	return args, p, err
}

// openExisting is open for the tools that have nothing to work on without a playbook.
func openExisting[Args any](in abi.SiteInput) (args Args, p *playbook.Playbook, err error) {
	if in.Playbook.Content == nil {
		return args, nil, noPlaybook(in)
	}
	return open[Args](in)
}

func noPlaybook(in abi.SiteInput) error {
	return fault.New(fault.PlaybookNotFound, "no-playbook", "%s has no playbook yet", in.Site.Origin).
		Fix("Open one of its pages with web_page (airlock page). All that it calls is learned.")
}

// orNoPlaybook names the real cause where an endpoint was not found for want of a playbook.
func orNoPlaybook(in abi.SiteInput, err error) error {
	if in.Playbook.Content == nil && fault.Is(err, fault.EndpointNotFound) {
		return noPlaybook(in)
	}
	return err
}

func invalid(reason, format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidArgs, reason, format, args...)
}

// store applies the update, and returns an output that has the host store the result.
func store(in abi.SiteInput, p *playbook.Playbook, update playbook.Update) (out abi.Output, err error) {
	update.At = in.Now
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

// storeReplayed is store for what replays showed. A playbook that cannot grow must not cost the
// caller the answer to a request that has been sent.
func storeReplayed(in abi.SiteInput, p *playbook.Playbook, c *replay.Client, added ...*playbook.Endpoint) abi.Output {
	if len(c.Outcomes)+len(added) == 0 {
		return abi.Output{}
	}
	out, _ := store(in, p, playbook.Update{Endpoints: added, Outcomes: c.Outcomes}) // empty on an error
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
