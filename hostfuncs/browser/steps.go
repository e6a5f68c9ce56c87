package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"airlock/hostfuncs"
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const staleElement = chrome.Problem("stale-element")

// parts says which action each part belongs to, and what it does.
var parts = map[string]struct{ of, does string }{
	abi.PartOpen: {"choose", "click"}, abi.PartFilter: {"choose", "type"}, abi.PartRead: {"type", "read"},
}

// step takes the caller's next step, or does a part of it. The guest chooses when, and the elements; the verb and
// the text are the caller's.
func (s *pageSession) step(ctx context.Context, c abi.Command) (*abi.Result, error) {
	due, part := s.steps+1, fmt.Sprint(c.Step, c.Part)
	if c.Part == abi.PartRead {
		due = s.steps
	}
	if c.Step != due || c.Step < 1 || c.Step > len(s.grant.Steps) ||
		c.Part != "" && (parts[c.Part].of != s.grant.Steps[c.Step-1].Action || slices.Contains(s.parts, part)) {
		return nil, hostfuncs.Violation("not-the-callers-step",
			"only the caller's steps are taken: once each, and in order")
	}
	if err := s.allow("callers-step"); err != nil {
		return nil, err
	}
	egress.Doing(ctx, "taking a step in the page")
	text, err := s.perform(ctx, c, s.grant.Steps[c.Step-1])
	switch {
	case errors.Is(err, staleElement): // which did nothing, so the guest may choose again
	case err != nil:
		s.steps = len(s.grant.Steps) + 1 // later steps count on this one
	case c.Part != "":
		s.parts = append(s.parts, part)
	default:
		s.steps++
	}
	return &abi.Result{Text: text}, asStepProblem(err)
}

// asStepProblem leaves it to the guest to word why a step could not be taken.
func asStepProblem(err error) error {
	if problem, isProblem := errors.AsType[chrome.Problem](err); isProblem {
		return fault.New(fault.InvalidArgs, string(problem), "%s", abi.StepProblem)
	}
	return err
}

func (s *pageSession) perform(ctx context.Context, c abi.Command, step abi.Step) (text string, err error) {
	t := s.page
	s.askAboutWrites(ctx)
	if err := s.locate(ctx); err != nil { // the step may leave this page
		return "", err
	}
	t.locked(func() {
		if t.moment == gate.Loading {
			t.answer = gate.Unasked // a no to the load's writes is none to the caller's
		}
		givesText := step.Answer != "" || step.Value != "" && step.Action != "scroll"
		t.moment, t.step, t.typed = gate.Acting, c.Step, t.typed || givesText
	})
	s.run.AllowDownloads(s.grant.Files.MaxBytes)
	if step.NamesElement() { // the guest watches for it
		step.Ms = 0
	}
	if step.Action == "wait" {
		return "", chrome.Sleep(ctx, time.Duration(step.Ms)*time.Millisecond)
	}
	w, g, err := s.aim(ctx, c, step)
	if err != nil {
		return "", err
	}
	if c.Part == abi.PartRead {
		text, err = w.Edit(ctx, g.Action, g)
		return text, cmp.Or(err, s.locate(ctx))
	}
	err = s.noteOriginals(ctx, step)
	if err == nil {
		err = t.beginStep(ctx, w, g)
	}
	if chrome.IsRefusal(err) && step.NamesElement() { // its frame has been replaced, and nothing is done yet
		err = staleElement
	}
	if err == nil && step.Action == "upload" {
		g.Value, err = s.offerToPage(ctx, step.Value)
	}
	if err != nil {
		return "", err
	}
	return w.Act(ctx, g)
}

// aim finds the elements that the guest chose. A step that names none starts from the main document.
func (s *pageSession) aim(ctx context.Context, c abi.Command, step abi.Step) (chrome.World, chrome.Gesture, error) {
	var w chrome.World
	var err error
	g := chrome.Gesture{Step: step, Keyed: c.Keyed && step.NamesElement(), Scrub: s.vault.Scrub}
	g.Action = cmp.Or(parts[c.Part].does, step.Action)
	if step.Action == "drag" && step.To == "" && step.ToAt == nil {
		g.Action = "select"
	}
	if c.Element == nil || !step.NamesElement() {
		err = s.inFrames(ctx, func(_ chrome.Frame, current chrome.World) error {
			w = cmp.Or(w, current)
			return nil
		})
		if err == nil && (w.Tab == nil || step.NamesElement()) {
			err = chrome.Problem("no-element")
		}
		return w, g, err
	}
	w, g.Target, err = s.resolve(ctx, *c.Element)
	if err == nil && g.Action == "drag" {
		g.GoalWorld, g.Goal, err = s.resolve(ctx, *cmp.Or(c.To, c.Element))
	}
	return w, g, err
}

// resolve finds an element of a snapshot, in the very document that the snapshot was of.
func (s *pageSession) resolve(
	ctx context.Context, chosen abi.Element,
) (w chrome.World, target chrome.Element, err error) {
	loader := s.page.documents[chosen.Document]
	find := func() (chrome.Frame, error) {
		frames, err := s.frames(ctx)
		at := slices.IndexFunc(frames, func(f chrome.Frame) bool {
			return f.Loader == loader && loader != "" && s.owns(f)
		})
		if at < 0 || err != nil {
			return chrome.Frame{}, cmp.Or(err, error(staleElement))
		}
		return frames[at], nil
	}
	frame, err := find()
	if err == nil {
		w, err = frame.World(ctx)
	}
	if err == nil {
		target, err = w.Resolve(ctx, chosen.Node)
	}
	if err == nil { // a new document numbers its nodes afresh
		_, err = find()
	}
	if chrome.IsRefusal(err) || err == nil && target == "" {
		err = staleElement
	}
	return w, target, err
}

func quote(text string) string { return fmt.Sprintf("%.200q", text) }
