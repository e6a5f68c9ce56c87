package host

import (
	"context"
	"fmt"
	"time"

	"airlock/host/internal/waiting"
)

// Answers counts what the user said in [Approve].
type Answers struct {
	Approved int `json:"approved"`
	Refused  int `json:"refused"`
	// Lapsed were answered too late.
	Lapsed int `json:"lapsed"`
}

// AnswerLife is how long an answer that [Approve] took waits for its call to be made again.
const AnswerLife = waiting.AnswerLife

// Approve puts each question that waits under home to ask, and keeps the answers.
func Approve(
	ctx context.Context, home string, ask func(ctx context.Context, question string) (yes bool, err error),
) (answers Answers, err error) {
	list := waiting.In(home)
	questions, err := list.Unanswered()
	if err != nil {
		return answers, err
	}
	for i, q := range questions {
		yes, err := ask(ctx, fmt.Sprintf("Question %d of %d, from %.60q:\n%s", i+1, len(questions), q.Client, q.Text))
		if err != nil {
			return answers, err
		}
		switch kept, err := list.Answer(q.Text, yes); {
		case err != nil:
			return answers, err
		case !kept:
			answers.Lapsed++
		case yes:
			answers.Approved++
		default:
			answers.Refused++
		}
	}
	return answers, nil
}

// Attend is [Approve] until ctx ends or ask fails. Meanwhile a call waits for its answer, and need not be made again.
func Attend(
	ctx context.Context, home string, ask func(ctx context.Context, question string) (yes bool, err error),
	answered func(Answers),
) error {
	leave, err := waiting.In(home).Attend(ctx)
	if err != nil {
		return err
	}
	defer leave() //nolint:errcheck // the lock ends with the process at the latest
	for {
		answers, err := Approve(ctx, home, ask)
		if err != nil {
			return err
		}
		answered(answers)
		select {
		case <-time.After(waiting.Poll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
