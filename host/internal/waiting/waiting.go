// Package waiting keeps the questions that wait for `airlock approve`. A call leaves its question with [List.Ask], and
// fails. The user gives an [List.Answer], and the next call that asks the same, word for word, uses it up. While a
// terminal attends the list, a call can [List.Await] its answer instead.
package waiting

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"airlock/host/internal/files"
	"airlock/shared/fault"
)

const (
	questionLife = time.Hour
	// AnswerLife is how long an answer waits for its call.
	AnswerLife = 10 * time.Minute
	// maxQuestions is how many are kept. The oldest make room.
	maxQuestions = 20
	// Poll is how soon one process notices what another has left.
	Poll = 200 * time.Millisecond

	attendedSuffix = ".attended"
)

// ErrUnanswered says that the question now waits.
var ErrUnanswered = errors.New("the question waits for an answer")

// Question is one that waits, or whose answer does.
type Question struct {
	Client string    `json:"client"`
	Text   string    `json:"text"`
	Until  time.Time `json:"until"`
	Yes    *bool     `json:"yes,omitempty"`
}

// List is one home's. It is safe for concurrent use, also by several processes.
type List struct{ path string }

// In returns the list under Airlock's home, and touches nothing.
func In(home string) *List { return &List{filepath.Join(home, "airlock", "questions", "waiting.json")} }

// Ask uses up the answer to text. If there is none, it leaves the question and returns [ErrUnanswered].
func (l *List) Ask(client, text string) (yes bool, err error) {
	var answer *bool
	err = l.change(func(all []Question) []Question {
		switch at := find(all, text); {
		case at < 0:
			// A question holds a site's data, which must not stay on disk just because nobody looks.
			time.AfterFunc(questionLife, func() { _, _ = l.Unanswered() })
			all = append(all, Question{Client: client, Text: text, Until: time.Now().Add(questionLife)})
		case all[at].Yes != nil:
			answer = all[at].Yes
			all = slices.Delete(all, at, at+1)
		}
		return all[max(0, len(all)-maxQuestions):]
	})
	if err != nil || answer == nil {
		return false, cmp.Or(err, ErrUnanswered)
	}
	return *answer, nil
}

// Await is [List.Ask], but waits for as long as a terminal attends. If ctx ends first, the question is withdrawn.
func (l *List) Await(ctx context.Context, client, text string) (yes bool, err error) {
	for {
		isAttended := l.isAttended()
		yes, err = l.Ask(client, text)
		if !isAttended || !errors.Is(err, ErrUnanswered) {
			return yes, err
		}
		select {
		case <-time.After(Poll):
		case <-ctx.Done():
			return false, errors.Join(context.Cause(ctx), l.change(func(all []Question) []Question {
				return slices.DeleteFunc(all, func(q Question) bool { return q.Text == text })
			}))
		}
	}
}

// Attend tells every process that a person is at a terminal, until leave is called or this process ends.
func (l *List) Attend(ctx context.Context) (leave func() error, err error) {
	if _, err := l.Unanswered(); err != nil { // which makes the folder
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*Poll)
	defer cancel()
	lock := flock.New(l.path + attendedSuffix)
	if _, err := lock.TryLockContext(ctx, Poll); err != nil {
		return nil, fault.New(fault.ConcurrencyLimit, "attended", "another `airlock approve --wait` is running").
			Fix("Answer there, or end it first.")
	}
	return lock.Close, nil
}

func (l *List) isAttended() bool {
	probe := flock.New(l.path + attendedSuffix)
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}

func find(all []Question, text string) int {
	return slices.IndexFunc(all, func(q Question) bool { return q.Text == text })
}

// Unanswered returns the questions that wait, the oldest first.
func (l *List) Unanswered() (open []Question, err error) {
	err = l.change(func(all []Question) []Question {
		open = slices.DeleteFunc(slices.Clone(all), func(q Question) bool { return q.Yes != nil })
		return all
	})
	return open, err
}

// Answer keeps the user's answer to the text that they were shown, and reports whether that was still waiting.
func (l *List) Answer(text string, yes bool) (kept bool, err error) {
	err = l.change(func(all []Question) []Question {
		if at := find(all, text); at >= 0 {
			all[at].Yes, all[at].Until, kept = &yes, time.Now().Add(AnswerLife), true
		}
		return all
	})
	return kept, err
}

// change edits the questions that have not lapsed.
func (l *List) change(edit func([]Question) []Question) error {
	err := files.Locked(l.path+".lock", func() error {
		text, err := files.ReadText(l.path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		var all []Question
		if json.Unmarshal(text, &all) != nil {
			all = nil // its questions are asked again
		}
		all = edit(slices.DeleteFunc(all, func(q Question) bool { return !time.Now().Before(q.Until) }))
		if len(all) == 0 {
			return os.RemoveAll(l.path)
		}
		edited, err := json.Marshal(all)
		if err != nil || bytes.Equal(edited, text) {
			return err
		}
		return files.Replace(l.path, edited)
	})
	if err != nil {
		return fault.New(fault.ProviderError, "questions", "the waiting questions cannot be kept: %v", err).
			Fix("Make %s writable, or point DSH_HOME at a folder that is.", filepath.Dir(l.path))
	}
	return nil
}
