package site

import (
	"cmp"
	"fmt"
	"math"

	"airlock/guest/internal/infer"
	"airlock/guest/internal/keep"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/view"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

type pageArgs struct {
	URL        string   `json:"url"`
	Steps      stepList `json:"steps"`
	Keep       string   `json:"keep"`
	Purpose    string   `json:"purpose"`
	Find       string   `json:"find"`
	Picture    string   `json:"picture"`
	Offset     int      `json:"offset"`
	AllowWrite bool     `json:"allowWrite"`
}

type pageResult struct {
	URL          string          `json:"url"`
	Title        string          `json:"title"`
	View         string          `json:"view"`
	Truncated    bool            `json:"truncated"`
	NextOffset   int             `json:"nextOffset,omitzero"`
	NewEndpoints []string        `json:"newEndpoints"`
	Writes       []writeReport   `json:"writes"`
	Downloads    []abi.SavedFile `json:"downloads,omitempty"`
	Picture      *pictureReport  `json:"picture,omitempty"`
	Kept         *keptFlow       `json:"kept,omitempty"`
	Errors       []string        `json:"errors,omitempty"`
	SignedOut    bool            `json:"signedOut,omitzero"`
	Unfinished   bool            `json:"unfinished,omitzero"`
}

const nothingShows = "The page shows nothing. It may be loading (add a wait step), or take itself to be offline."

// memory is what one call on a site's open page leaves for the next. The host keeps it, and never on disk.
type memory struct {
	Refs []byte    `msgpack:"refs"`
	Seen view.Seen `msgpack:"seen"`
	// Inputs lets a write be learned with the text that an earlier call typed.
	Inputs   []infer.Input `msgpack:"inputs"`
	APICalls int           `msgpack:"apiCalls"`
	Trail    keep.Trail    `msgpack:"trail"`
}

// Page opens a page or goes on with the open one, takes the caller's steps, and says what there is to see.
func Page(in abi.SiteInput, browser Browser) (abi.Output, error) {
	args, known, err := open[pageArgs](in)
	if err == nil {
		err = checkFlowName(args.Keep, args.Purpose)
	}
	if err != nil {
		return abi.Output{}, err
	}
	p := newPass(in, browser, known, args.Steps)
	p.allowWrite = args.AllowWrite
	before, err := p.enter(args.URL)
	if err != nil {
		return abi.Output{}, err
	}
	var failure error
	if args.URL == "" && len(p.Steps) == 0 {
		failure = p.capture() // the last call has read the forms
	} else {
		// After a failure the traffic is still asked for, since a write may have been sent.
		failure = cmp.Or(p.takeSteps(), p.gather())
	}
	if failure == nil {
		_, failure = p.snapshot()
	}
	if failure == nil && p.page.Main() == before.Seen.Document {
		p.EarlierCalls = before.APICalls
	}
	out, storeError := p.learn(nil)
	if failure != nil {
		return out, p.failure(failure, "")
	}
	p.noteWrites()
	var kept *keptFlow
	advice := p.flowAdvice() + p.lesson()
	if args.Keep != "" && p.stepError == nil && storeError == nil {
		out, kept, advice = p.keep(args, out)
	}
	if storeError != nil { // an error would invite sending a write again
		p.Capture.Notes = append(p.Capture.Notes, "The playbook was not updated: "+fault.From(storeError).Message)
	}

	picture, pictureLines := p.addPicture(args.Picture)
	whole := view.Render(p.page, p.refs)
	p.unfinished = p.unfinished || whole.IsLoading
	head := p.heading() + pictureLines + p.happenings() + p.newEndpointLines(600) + advice
	const leastRoom, roomInError = 800, 1000
	room := max(cmp.Or(in.MaxResultBytes, math.MaxInt32)-len(head), leastRoom)
	if p.stepError != nil {
		room = roomInError
	}
	part, readError := p.choosePart(whole, before.Seen, args, room)
	if err := p.remember(whole, part); err != nil {
		return out, p.failure(err, "")
	}
	if err := cmp.Or(p.stepError, readError); err != nil {
		return out, p.failure(err, part.Text)
	}
	result := pageResult{
		URL: p.Capture.URL, Title: prose.Line(p.Capture.Title, 300),
		View: cmp.Or(part.Text, nothingShows), Truncated: part.Truncated, NextOffset: part.NextOffset,
		NewEndpoints: p.newEndpoints, Writes: p.writes, Downloads: p.Capture.Downloads,
		Errors: p.Capture.Errors, SignedOut: p.found.SignedOut, Unfinished: p.unfinished, Picture: picture,
		Kept: kept,
	}
	return answer(out, head+"\n"+result.View, result)
}

// enter opens the page at url, or with none goes on with the open one. It returns what is known of that page.
func (p *pass) enter(url string) (before memory, err error) {
	resumed := &abi.Result{}
	if url != "" {
		resumed.Memory, err = p.open(url)
	} else {
		resumed, err = p.browser.Call(abi.Command{Name: abi.CommandResume})
	}
	if err != nil {
		return before, err
	}
	if len(resumed.Memory) > 0 && abi.DecodeTrusted(resumed.Memory, &before) != nil {
		return before, fault.New(fault.GuestFailed, "bad-memory", "cannot read what the last call left").
			Fix("The host must give back the data of remember unchanged.")
	}
	p.refs = view.DecodeRefs(before.Refs)
	if url != "" {
		p.trail = &keep.Trail{URL: url}
		return memory{}, nil
	}
	p.Inputs, p.trail = before.Inputs, new(before.Trail)
	return before, nil
}

func (p *pass) heading() string {
	text := fmt.Sprintf("%s %q\n", prose.Line(p.Capture.URL, 300), prose.Line(p.Capture.Title, 100))
	if p.unfinished {
		text += `The page is still at work. To see more, give the step {"action": "wait", "ms": 3000}.` + "\n"
	}
	return text
}

func (p *pass) choosePart(whole *view.View, seen view.Seen, args pageArgs, room int) (view.Part, error) {
	switch {
	case p.stepError != nil && p.taken == 0 && seen.Document != 0 && fault.From(p.stepError).Reason != "stale-ref":
		return view.Part{Text: whole.Warning()}, nil
	case p.stepError == nil && (args.Find != "" || args.Offset != 0):
		return whole.Read(args.Find, args.Offset, room)
	case len(p.Steps) > 0 || args.Keep != "" && args.URL == "":
		return whole.Changes(seen, room), nil
	}
	return whole.Summary(room), nil
}

func (p *pass) remember(whole *view.View, shown view.Part) error {
	const maxInputBytes = 32 << 10
	kept := memory{Seen: whole.Seen(), APICalls: p.found.APICalls, Trail: *p.trail}
	if p.stepError != nil {
		shown.Text += p.stepError.Error()
	}
	kept.Refs = p.refs.Encode(shown.Text)
	first, size := len(p.Inputs), 0
	for ; first > 0 && size < maxInputBytes; first-- {
		input := &p.Inputs[first-1]
		// The start of a long text is enough to know it again.
		input.Text = input.Text[:min(len(input.Text), maxInputBytes/8)]
		size += len(input.Text) + len(input.Label) + 32
	}
	kept.Inputs = p.Inputs[first:]
	_, err := p.browser.Call(abi.Command{Name: abi.CommandRemember, Data: abi.Encode(&kept)})
	return err
}
