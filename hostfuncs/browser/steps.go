package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"airlock/hostfuncs"
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/writes"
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
func (s *Session) step(ctx context.Context, c abi.Command) (*abi.Result, error) {
	if c.Step != s.visit.steps+1 || c.Step > min(len(s.grant.Steps), abi.MaxSteps) {
		return nil, hostfuncs.Violation("not-the-callers-step",
			"only the caller's steps are taken: once each, and in order")
	}
	if err := s.allow("callers-step"); err != nil {
		return nil, err
	}
	egress.Doing(ctx, "taking a step in the page")
	step := s.grant.Steps[c.Step-1]
	err := s.perform(ctx, c, step)
	problem, isProblem := errors.AsType[chrome.Problem](err)
	switch {
	case err == nil:
		s.visit.steps++
	case problem != staleElement: // which did nothing, so the guest may choose again
		s.visit.steps = abi.MaxSteps // later steps count on this one
	}
	if isProblem {
		what, fix := explainStep(problem, step)
		err = fault.New(fault.InvalidArgs, string(problem), "step %d (%s): %s", c.Step, step.Action, what).
			Fix("%s", fix)
	}
	return &abi.Result{}, err
}

func (s *Session) perform(ctx context.Context, c abi.Command, step abi.Step) error {
	t := s.visit.page
	s.askAboutWrites(ctx, t)
	if err := s.locate(ctx); err != nil { // the step may leave this page
		return err
	}
	t.locked(func() {
		if t.moment == writes.Loading {
			t.tab.ForgetHistory()
			t.answer = writes.Unasked // a no to the load's writes is none to the caller's
		}
		t.moment, t.step, t.typed = writes.Acting, c.Step, t.typed || step.Action == "type" || step.Action == "upload"
	})
	s.run.AllowDownloads(s.grant.Files.MaxBytes)
	if step.Action == "wait" {
		return chrome.Sleep(ctx, time.Duration(step.Ms)*time.Millisecond)
	}
	w, target, err := s.await(ctx, step, c.Element)
	if err != nil {
		return err
	}
	value := step.Value
	if step.Action == "upload" {
		if value, err = s.offerToPage(ctx, t, step.Value); err != nil {
			return err
		}
	}
	return w.Act(ctx, target, step.Action, value)
}

// await finds a step's element. A step that names none works on the document that has the focus.
func (s *Session) await(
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
func (s *Session) resolve(ctx context.Context, chosen abi.Element) (w chrome.World, target chrome.Element, err error) {
	loader := s.visit.page.documents[chosen.Document]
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

func explainStep(problem chrome.Problem, step abi.Step) (what, fix string) {
	subject := quote(strings.Join(strings.Fields(step.Ref+" "+step.Selector+" "+step.Role+" "+step.Name), " "))
	const look = "web_page shows what can be acted on."
	switch problem {
	case "no-element":
		return "no element matches " + subject, look
	case staleElement:
		return subject + " is no longer on the page", look
	case "bad-selector":
		return subject + " is not a CSS selector", look
	case "disabled":
		return subject + " is disabled", "The page may want a field filled in first."
	case "password-field":
		return "Airlock never types into a password field",
			"The user signs in themselves, with web_browser_login (airlock login)."
	case "not-editable":
		return subject + " takes no text", look
	case "bad-value":
		return subject + " does not take " + quote(step.Value), "Give a date as 2030-12-31, and a time as 23:59."
	case "not-checkable":
		return subject + " is not a checkbox, a radio button or a switch", "Click it."
	case "no-option":
		return subject + " is not a <select> that offers " + quote(step.Value),
			"Give an option's text or value. For a menu made of other elements, click it and then the option."
	case "unknown-key":
		return quote(step.Value) + " is not a key that can be pressed",
			"Use one of " + strings.Join(chrome.Keys(), ", ") + "; for text, use type."
	case "bad-scroll":
		return quote(step.Value) + " is not a way to scroll", "Use up, down, top or bottom."
	case "no-history":
		return "there is no earlier page", "Open one with url."
	case "no-chooser":
		return subject + " did not ask for a file", "Name the file field, or the button that opens the file chooser."
	}
	return "there is no such action", "See the tool's description."
}

func quote(text string) string { return fmt.Sprintf("%.200q", text) }
