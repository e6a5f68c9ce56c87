package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"airlock/host"
	"airlock/host/settings"
	"airlock/shared/fault"
)

func (c *cli) approve() *cobra.Command {
	command := &cobra.Command{
		Use: "approve", Short: "Answer the questions that an agent's client could not ask", Args: cobra.NoArgs,
	}
	waits := command.Flags().Bool("wait", false, "keep running, and answer each question while its call waits")
	command.RunE = func(*cobra.Command, []string) error {
		home, err := settings.Home()
		if err != nil {
			return err
		}
		in, out, err := openTerminal()
		if err != nil {
			return fault.New(fault.ApprovalRequired, "no-terminal", "there is no controlling terminal to ask at").
				Fix("The user must run `airlock approve` at a terminal of their own. Over ssh, use ssh -t.")
		}
		defer out.Close()
		if *waits {
			return attend(command.Context(), home, in, out)
		}
		in.Close()
		answers, err := host.Approve(command.Context(), home, askAtTerminal)
		switch {
		case command.Context().Err() != nil:
			return fault.New(fault.Aborted, "cancelled", "the question was not answered").
				Fix("It still waits: run `airlock approve` again.")
		case err != nil:
			return fault.From(err)
		}
		return c.print(describeAnswers(answers, home), answers)
	}
	return command
}

// attend asks each question as it comes, until the user ends the input or interrupts.
func attend(ctx context.Context, home string, in, out *os.File) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	lines := make(chan string, 1)
	var isAsking atomic.Bool
	go func() {
		defer stop()
		for typed := bufio.NewScanner(in); typed.Scan(); {
			if isAsking.Swap(false) { // a line that was typed before the question is no answer to it
				lines <- typed.Text()
			}
		}
	}()
	ask := func(ctx context.Context, question string) (bool, error) {
		isAsking.Store(true)
		return prompt(ctx, out, "\n"+question, lines)
	}
	greet := sync.OnceFunc(func() { fmt.Fprintln(out, "Waiting for questions. Ctrl-C ends this.") })
	err := host.Attend(ctx, home, ask, func(answers host.Answers) {
		greet()
		if answers.Lapsed > 0 {
			fmt.Fprintln(out, "Too late: its call had ended, and nothing was sent.")
		}
	})
	if ctx.Err() != nil {
		return nil
	}
	return fault.From(err)
}

func describeAnswers(answers host.Answers, home string) string {
	if answers == (host.Answers{}) {
		return "No question is waiting in " + home + "."
	}
	text := fmt.Sprintf("%d approved, %d refused.", answers.Approved, answers.Refused)
	if answers.Lapsed > 0 {
		text += fmt.Sprintf(" %d had lapsed, and must be asked again.", answers.Lapsed)
	}
	if answers.Approved > 0 {
		text += fmt.Sprintf(" Nothing is sent yet: tell the agent to make the same call again, within %.0f minutes.",
			host.AnswerLife.Minutes())
	}
	return text
}
