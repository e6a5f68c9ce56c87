package site

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"airlock/guest/internal/flow"
	"airlock/guest/internal/infer"
	"airlock/guest/internal/keep"
	"airlock/guest/internal/page"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/view"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// pass is one call's work on a page: it opens the page or goes on with it, takes the caller's steps, and gathers
// what happened. web_recon and web_page differ in what they say of it.
type pass struct {
	infer.Pass
	in      abi.SiteInput
	browser Browser
	// refs is set where the page stays open. The caller can then look again, so waits are short.
	refs       *view.Refs
	allowWrite bool
	// trail is set along with refs, and gathers the steps for keep. described is the step that is being taken.
	trail     *keep.Trail
	described keep.Taken
	// visit is set where a flow takes the steps. Nobody is watching then, so an element must fit exactly, and alone.
	// beforeStep is the page on which its last step was taken.
	visit      *flow.Visit
	beforeStep *page.Page
	replaced   []replaced

	// status is that of the page that was opened.
	status    int
	hasOpened bool
	// page is the latest snapshot, or nil once the page may have changed.
	page *page.Page
	// unfinished says that the page was still at work when the last wait ended.
	unfinished bool
	// taken counts the steps that were taken, and stepError is why the next was not. What the pass saw until then
	// is still worth keeping.
	taken     int
	stepError error
	// typed is what the last step put into a field, and idle lists the steps after which the page was as before.
	typed *typing
	idle  []int

	// These are set by learn.
	found        infer.Findings
	newEndpoints []string
	writes       []writeReport
	update       playbook.Update
}

// stepList is the caller's steps. A CSS selector stands for one click.
type stepList []abi.Step

func (s *stepList) UnmarshalJSONFrom(decoder *jsontext.Decoder) (err error) {
	var selector string
	if decoder.PeekKind() == '"' {
		err = json.UnmarshalDecode(decoder, &selector)
	} else {
		err = json.UnmarshalDecode(decoder, (*[]abi.Step)(s))
	}
	if selector != "" {
		*s = stepList{{Action: "click", Selector: selector}}
	}
	if err != nil || len(*s) > abi.MaxSteps {
		const problem = "the steps are neither a CSS selector nor a list of at most %d steps"
		return invalid("bad-interact", problem, abi.MaxSteps).
			Fix(`A step looks like {"action": "click", "role": "button", "name": "Save"}.`)
	}
	return nil
}

func newPass(in abi.SiteInput, browser Browser, known *playbook.Playbook, steps []abi.Step) *pass {
	seen := infer.Pass{Now: in.Now, Steps: steps, Known: known, Capture: &abi.Capture{Site: in.Site}}
	return &pass{Pass: seen, in: in, browser: maskingBrowser{browser}}
}

// open loads a page, and returns what the site's last call left to remember.
func (p *pass) open(url string) (memory []byte, err error) {
	return p.load(abi.Command{Name: abi.CommandNavigate, URL: url})
}

func (p *pass) load(command abi.Command) (memory []byte, err error) {
	loaded, err := p.browser.Call(command)
	if err != nil {
		return nil, err
	}
	p.status, p.hasOpened = loaded.Status, true
	p.unfinished, err = settle(p.browser, afterLoad)
	if err == nil && len(p.Steps) > 0 {
		err = p.readForms()
	}
	return loaded.Memory, err
}

func (p *pass) takeSteps() error {
	for i := range p.Steps {
		if err := p.take(i); err != nil {
			if fault.Is(err, fault.GuestFailed) {
				return err
			}
			p.stepError = explainProblem(err, i, p.Steps[i])
			return nil
		}
		before := p.page
		p.taken++
		if p.trail != nil {
			p.trail.Add(p.described)
		}
		p.page = nil
		var err error
		p.unfinished, err = settle(p.browser, p.waitAfter(i))
		if err == nil {
			err = p.checkEffect(i, before)
		}
		if p.stepError != nil {
			return err
		}
		if err == nil && i+1 < len(p.Steps) && p.Steps[i].Action != "type" {
			err = p.readForms() // the next step may leave this page, and its forms with it
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) waitAfter(i int) waiting {
	isLast := i == len(p.Steps)-1
	switch action := p.Steps[i].Action; {
	case p.visit != nil && isLast:
		return untilAnswer
	case p.visit != nil:
	case p.refs == nil && isLast:
		return afterLastStep
	case p.refs == nil, isLast && action == "type":
		return afterTyping
	case isLast && p.allowWrite:
		return untilRequest
	}
	return briefly
}

func (p *pass) snapshot() (*page.Page, error) {
	if p.page == nil {
		taken, err := p.browser.Call(abi.Command{Name: abi.CommandSnapshot})
		if err != nil {
			return nil, err
		}
		p.page = page.FromSnapshot(taken.Documents)
	}
	return p.page, nil
}

func (p *pass) readForms() error {
	result, err := p.browser.Call(abi.Command{Name: abi.CommandForms})
	if err != nil {
		return err
	}
	// A form that is still there is taken as it is now.
	p.Forms = slices.DeleteFunc(p.Forms, func(earlier abi.Form) bool {
		return slices.ContainsFunc(result.Forms, func(f abi.Form) bool {
			return f.Page == earlier.Page && f.Action == earlier.Action
		})
	})
	p.FormsGone = len(p.Forms)
	p.Forms = append(p.Forms, result.Forms...)
	return nil
}

// gather reads the forms and the traffic. The forms come first, so that the record of the site has their tokens.
func (p *pass) gather() error {
	if err := p.readForms(); err != nil {
		return err
	}
	if err := p.capture(); err != nil {
		return err
	}
	// A slow write is worth waiting for: its outcome is what the caller asked for.
	const tries, pause = 40, 250
	awaitsAnswer := func(x abi.Exchange) bool {
		return x.Pending && x.Outcome == abi.OutcomeSent && x.Reason == "approved"
	}
	for try := 0; try < tries && slices.ContainsFunc(p.Capture.Exchanges, awaitsAnswer); try++ {
		p.page = nil
		if _, err := settle(p.browser, waiting{quiet: pause, afterAnswer: pause, limit: stepLimit}); err != nil {
			return err
		}
		if err := p.capture(); err != nil {
			return err
		}
	}
	return nil
}

// capture adds the traffic since the last capture.
func (p *pass) capture() error {
	result, err := p.browser.Call(abi.Command{Name: abi.CommandCapture})
	if err != nil {
		return err
	}
	before, now := p.Capture, result.Capture
	answered := slices.DeleteFunc(before.Exchanges, func(earlier abi.Exchange) bool {
		return earlier.Pending && slices.ContainsFunc(now.Exchanges, func(x abi.Exchange) bool {
			return x.ID == earlier.ID
		})
	})
	now.URL = cmp.Or(now.URL, before.URL)
	now.Exchanges = append(answered, now.Exchanges...)
	now.Refused = slices.Compact(slices.Sorted(slices.Values(append(before.Refused, now.Refused...))))
	now.Dialogs = prose.AppendNew(before.Dialogs, now.Dialogs...)
	now.Errors = prose.AppendNew(before.Errors, now.Errors...)
	now.Downloads = append(before.Downloads, now.Downloads...)
	now.Notes = append(before.Notes, now.Notes...)
	p.Capture = now
	return nil
}

// learn works out what the pass has shown, and merges it into the playbook.
func (p *pass) learn(controls []playbook.Control) (abi.Output, error) {
	p.Links = p.links()
	p.noteIdleSteps()
	p.found = infer.Endpoints(p.Pass)
	p.found.SignedOut = p.found.SignedOut || p.page != nil && p.page.AsksForSignIn()
	for _, e := range p.found.Endpoints {
		if p.Known.Lookup(e.Route()) == nil {
			p.newEndpoints = append(p.newEndpoints, e.ID)
		}
	}
	p.writes = p.reportWrites()
	if p.refs != nil && len(p.found.Endpoints) == 0 {
		return abi.Output{}, nil // a look at the open page that met nothing leaves the file alone
	}
	p.update = playbook.Update{
		Tokens: p.Capture.Site.Tokens, Endpoints: p.found.Endpoints, Busters: p.found.Busters, Controls: controls,
	}
	return store(p.in, p.Known, p.update)
}

// links lists the addresses in the latest snapshot. Where script drew most of the page it lists none, since each
// would lead to the same empty shell.
func (p *pass) links() (addresses []string) {
	// Served HTML spends at least this on an element or a text.
	const bytesPerNode, most = 6, 2000
	if p.page == nil {
		return nil
	}
	nodes := 0
	for n := range p.page.All {
		nodes++
		if n.Tag == "a" && n.Has("href") && len(addresses) < most {
			if address, ok := weburl.Resolve(n.Document.Base, n.Attr("href")); ok {
				addresses = append(addresses, address)
			}
		}
	}
	if served := p.Capture.ServedBytes; served > 0 && nodes*bytesPerNode > served {
		return nil
	}
	return addresses
}
