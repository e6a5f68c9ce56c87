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

const (
	// elementWait is how long a selector's element may take to appear.
	elementWait  = 3 * time.Second
	staleElement = chrome.Problem("stale-element")
)

// step takes the caller's next step. The guest chooses when, and may choose the element; the verb and the
// text are the caller's.
func (s *pageSession) step(ctx context.Context, c abi.Command) (*abi.Result, error) {
	if c.Step != s.steps+1 || c.Step > min(len(s.grant.Steps), abi.MaxSteps) {
		return nil, hostfuncs.Violation("not-the-callers-step",
			"only the caller's steps are taken: once each, and in order")
	}
	if err := s.allow("callers-step"); err != nil {
		return nil, err
	}
	egress.Doing(ctx, "taking a step in the page")
	step := s.grant.Steps[c.Step-1]
	err := s.perform(ctx, c, step)
	switch {
	case err == nil:
		s.steps++
	case !errors.Is(err, staleElement): // which did nothing, so the guest may choose again
		s.steps = abi.MaxSteps // later steps count on this one
	}
	return &abi.Result{}, asStepProblem(err)
}

// asStepProblem leaves it to the guest to word why a step could not be taken.
func asStepProblem(err error) error {
	if problem, isProblem := errors.AsType[chrome.Problem](err); isProblem {
		return fault.New(fault.InvalidArgs, string(problem), "%s", abi.StepProblem)
	}
	return err
}

func (s *pageSession) perform(ctx context.Context, c abi.Command, step abi.Step) error {
	t := s.page
	s.askAboutWrites(ctx)
	if err := s.locate(ctx); err != nil { // the step may leave this page
		return err
	}
	t.locked(func() {
		if t.moment == gate.Loading {
			t.tab.ForgetHistory()
			t.answer = gate.Unasked // a no to the load's writes is none to the caller's
		}
		t.moment, t.step, t.typed = gate.Acting, c.Step, t.typed || step.Action == "type" || step.Action == "upload"
	})
	s.run.AllowDownloads(s.grant.Files.MaxBytes)
	if step.Action == "wait" {
		return chrome.Sleep(ctx, time.Duration(step.Ms)*time.Millisecond)
	}
	w, target, err := s.await(ctx, step, c.Element)
	if err != nil {
		return err
	}
	if err := s.noteOriginals(ctx, step); err != nil {
		return err
	}
	if err := t.beginStep(ctx, w, target, step.Action); err != nil {
		return err
	}
	value := step.Value
	if step.Action == "upload" {
		value, err = s.offerToPage(ctx, step.Value)
		if err != nil {
			return err
		}
	}
	return w.Act(ctx, target, step.Action, value)
}

// await finds a step's element. A step that names none works on the document that has the focus.
func (s *pageSession) await(
	ctx context.Context, step abi.Step, chosen *abi.Element,
) (w chrome.World, target chrome.Element, err error) {
	named := step.Selector+step.Role+step.Name+step.Ref != ""
	if chosen != nil && named {
		return s.resolve(ctx, *chosen)
	}
	for began := time.Now(); ; {
		err = s.inFrames(ctx, func(_ chrome.Frame, current chrome.World) (err error) {
			switch {
			case target != "" || !named && w.Tab != nil:
			case !named:
				w = current
			case step.Selector != "":
				w, err = current, current.Run(ctx, "query", &target, step.Selector)
			}
			return err
		})
		switch {
		case errors.Is(err, chrome.ErrThrown):
			return w, "", chrome.Problem("bad-selector")
		case err != nil || target != "" || !named && w.Tab != nil:
			return w, target, err
		case time.Since(began) > elementWait:
			return w, "", chrome.Problem("no-element")
		}
		w = chrome.World{}
		if err := chrome.Sleep(ctx, busyAfter); err != nil {
			return w, "", err
		}
	}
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
