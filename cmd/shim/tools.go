package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"airlock/host"
)

// toolCommand is a command that makes one call of a tool.
type toolCommand struct {
	*cobra.Command
	ask func(context.Context, string) (bool, error)
	// flags maps a flag's name to the argument that it fills and the way to read it.
	flags map[string]flagArgument
	// failed, if set, says that a result is bad news, for the exit status.
	failed func(*host.Result) bool
}

type flagArgument struct {
	name  string
	value func() (any, error)
}

// tool makes a command whose words fill the named arguments. A word in brackets in use is optional.
func (c *cli) tool(use, short, tool string, names ...string) *toolCommand {
	t := &toolCommand{
		Command: &cobra.Command{Use: use, Short: short}, ask: askAtTerminal, flags: map[string]flagArgument{},
	}
	t.Args = func(_ *cobra.Command, words []string) error {
		if len(words) > len(names) || len(words) < len(names)-strings.Count(use, "[") {
			return fmt.Errorf("the usage is %q; put quotes around a value that holds spaces", t.UseLine())
		}
		return nil
	}
	t.RunE = func(_ *cobra.Command, words []string) error {
		arguments, err := t.flagArguments()
		if err != nil {
			return err
		}
		for i, word := range words {
			arguments[names[i]] = word
		}
		return c.withHost(func(h *host.Host) error {
			return c.call(h, t, host.Request{Tool: tool, Arguments: arguments})
		})
	}
	return t
}

func (c *cli) call(h *host.Host, t *toolCommand, request host.Request) error {
	request.Ask, request.Progress = t.ask, func(message string) { fmt.Fprintln(os.Stderr, message+"...") }
	result, err := h.Call(t.Context(), request)
	if err != nil {
		return err
	}
	if result.Closed != nil {
		fmt.Fprintln(os.Stderr, "Sign in in the browser window, then close it.")
		select {
		case <-result.Closed:
		case <-t.Context().Done():
		}
		result.Text = "The window is closed, and the sign-in is kept."
	}
	if err := c.print(result.Text, result.Structured); err != nil || t.failed == nil || !t.failed(result) {
		return err
	}
	return errReported
}

func (t *toolCommand) flagArguments() (_ map[string]any, err error) {
	arguments := map[string]any{}
	for flag, argument := range t.flags {
		if !t.Flags().Changed(flag) {
			continue
		}
		arguments[argument.name], err = argument.value()
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", flag, err)
		}
	}
	return arguments, nil
}

func bind[T any](t *toolCommand, flag, argument string, value *T, read func(T) (any, error)) *toolCommand {
	t.flags[flag] = flagArgument{argument, func() (any, error) { return read(*value) }}
	return t
}

func asIs[T any](value T) (any, error) { return value, nil }

func (t *toolCommand) text(flag, argument, usage string, read func(string) (any, error)) *toolCommand {
	return bind(t, flag, argument, t.Flags().String(flag, "", usage), read)
}

func (t *toolCommand) number(flag, argument, usage string) *toolCommand {
	return bind(t, flag, argument, t.Flags().Int(flag, 0, usage), asIs)
}

func (t *toolCommand) toggle(flag, argument, usage string) *toolCommand {
	return bind(t, flag, argument, t.Flags().Bool(flag, false, usage), asIs)
}

func (t *toolCommand) list(flag, argument, usage string, read func([]string) (any, error)) *toolCommand {
	return bind(t, flag, argument, t.Flags().StringArray(flag, nil, usage+" (repeatable)"), read)
}

func (t *toolCommand) allowWrite() *cobra.Command {
	return t.toggle("allow-write", "allowWrite", "send a write, once you approve it at the terminal").Command
}

func asJSON(text string) (any, error) {
	var value json.RawMessage
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return nil, fmt.Errorf("it is not JSON (%w); put single quotes around it", err)
	}
	return value, nil
}

// asInteract tells a list of steps from a selector, which may also start with a bracket.
func asInteract(text string) (any, error) {
	if strings.HasPrefix(strings.Join(strings.Fields(text), ""), "[{") {
		return asJSON(text)
	}
	return text, nil
}

// asPairs reads K=V words. A key that is repeated gives a list.
func asPairs(words []string) (any, error) {
	values := map[string][]string{}
	for _, word := range words {
		key, value, found := strings.Cut(word, "=")
		if !found || key == "" {
			return nil, errors.New("it takes the form KEY=VALUE")
		}
		values[key] = append(values[key], value)
	}
	pairs := map[string]any{}
	for key, all := range values {
		pairs[key] = all
		if len(all) == 1 {
			pairs[key] = all[0]
		}
	}
	return pairs, nil
}
