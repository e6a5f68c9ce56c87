package waiting

import (
	"errors"
	"fmt"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnAnswerIsForOneQuestionOnceAndNotForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		list := In(t.TempDir())
		waits := func(text string) {
			t.Helper()
			if yes, err := list.Ask("lab", text); yes || !errors.Is(err, ErrUnanswered) {
				t.Fatalf("%q got %v, %v", text, yes, err)
			}
		}
		agree := func(text string, wantKept bool) {
			t.Helper()
			if kept, err := list.Answer(text, true); kept != wantKept || err != nil {
				t.Fatalf("the answer to %q: %v, %v", text, kept, err)
			}
		}
		agree("Delete 1?", false)
		waits("Delete 1?")
		agree("Delete 1?", true)
		waits("Delete 2?")
		if yes, err := list.Ask("lab", "Delete 1?"); !yes || err != nil {
			t.Fatal(yes, err)
		}
		waits("Delete 1?")
		agree("Delete 1?", true)
		time.Sleep(AnswerLife)
		waits("Delete 1?")

		for i := range 2 * maxQuestions {
			waits(fmt.Sprint(i))
		}
		if open, _ := list.Unanswered(); len(open) != maxQuestions {
			t.Errorf("%d questions wait", len(open))
		}
		time.Sleep(questionLife + time.Minute)
		if _, err := os.Stat(list.path); err == nil {
			t.Error("lapsed questions stay on disk")
		}
	})
}
