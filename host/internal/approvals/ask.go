package approvals

import (
	"context"
	"errors"
	"sync"
	"time"
	"unicode/utf8"

	"airlock/host/internal/call"
	"airlock/host/internal/waiting"
	"airlock/shared/fault"
)

const (
	// questionLife is how long a call waits for an answer in the window or at a terminal.
	questionLife = 5 * time.Minute
	// reminderGap is well within the time after which clients give up on a silent call.
	reminderGap = 5 * time.Second
)

var errLapsed = errors.New("the question has lapsed")

// Ask returns nil only if the user said yes and that is on record.
func Ask(ctx context.Context, c *call.Call, q Question) error {
	if err := ask(ctx, c, q); err != nil {
		return c.Trail.Refuse("approval", q.action, q.target, err)
	}
	return c.Trail.Allow("approval", q.action, q.target, "user-approved")
}

func ask(ctx context.Context, c *call.Call, q Question) error {
	if length, most := utf8.RuneCountInString(q.text), maxQuestionChars+q.moreChars; length > most {
		return fault.New(fault.ApprovalRequired, "too-long-to-show",
			"%s takes %d characters to show, and the user is asked about at most %d", q.what, length, most).
			Fix("Send less in one call.")
	}
	defer c.PauseClock()()
	yes, err := reachUser(ctx, c, q)
	switch {
	case ctx.Err() != nil:
		return fault.New(fault.Aborted, "cancelled", "the call ended before the user answered")
	case errors.Is(err, errLapsed):
		return fault.New(fault.ApprovalDenied, "lapsed", "the user did not answer about %s within %.0f minutes",
			q.what, questionLife.Minutes()).Fix("Do not ask again until the user is back.")
	case err != nil:
		return err
	case !yes:
		return fault.New(fault.ApprovalDenied, "user-denied", "the user did not approve %s", q.what).
			Fix("Do not ask again unless the user says so. %s", q.otherwise)
	}
	return nil
}

// reachUser asks in the first way that the call has. A client that was asked has the last word, even if that is none:
// its user may have dismissed the question.
func reachUser(ctx context.Context, c *call.Call, q Question) (yes bool, err error) {
	nobody := fault.New(fault.ApprovalRequired, "nobody-to-ask",
		"%s needs the user's approval, and nobody can be asked here", q.what).Fix("%s", q.otherwise)
	if c.User.Ask != nil {
		yes, err = c.User.Ask(ctx, q.text)
		if err != nil {
			return false, nobody
		}
		return yes, nil
	}
	if c.User.Window != nil {
		yes, err = keepWaiting(ctx, c, "in Airlock's window", func(ctx context.Context) (bool, error) {
			return c.User.Window(ctx, q.sheet(c.User.Client))
		})
		if err == nil || errors.Is(err, errLapsed) || ctx.Err() != nil {
			return yes, err
		}
		nobody.Message += ": " + fault.From(err).Message
	}
	if c.User.Waiting == nil {
		return false, nobody
	}
	yes, err = keepWaiting(ctx, c, "at their terminal", func(ctx context.Context) (bool, error) {
		return c.User.Waiting.Await(ctx, c.User.Client, q.text)
	})
	if !errors.Is(err, waiting.ErrUnanswered) {
		return yes, err
	}
	if q.review != nil { // one write is no reason for a standing approval
		q.otherwise = "If it is asked again each time, they can leave `airlock approve --wait` running."
	}
	return false, fault.New(fault.ApprovalRequired, "waits-at-terminal", "%s waits for the user's approval", q.what).
		Fix("Tell the user to run `airlock approve` at a terminal, and after their yes make this same call again. %s",
			q.otherwise)
}

// keepWaiting reminds the client of the call while ask runs, and ends ask when the question lapses.
func keepWaiting(
	ctx context.Context, c *call.Call, place string, ask func(context.Context) (bool, error),
) (bool, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, questionLife, errLapsed)
	var reminding sync.WaitGroup
	defer reminding.Wait()
	defer cancel()
	reminding.Go(func() {
		for gap := time.Second; ; gap = reminderGap {
			select {
			case <-time.After(gap):
				c.Progress("waiting for the user to answer " + place)
			case <-ctx.Done():
				return
			}
		}
	})
	yes, err := ask(ctx)
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	return yes, err
}
