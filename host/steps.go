package host

import (
	"encoding/json"
	"fmt"
	"slices"

	"airlock/host/internal/schema"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

var (
	actions = []string{"click", "dblclick", "rightclick", "hover", "check", "uncheck", "type", "choose", "press",
		"scroll", "upload", "back", "wait"}
	// pageActions need no element.
	pageActions = []string{"press", "scroll", "back", "wait"}

	stepsSchema = schema.List("", schema.Object(schema.Fields{
		"action": schema.String("", actions...), "ref?": schema.String(""), "selector?": schema.String(""),
		"role?": schema.String(""), "name?": schema.String(""), "value?": schema.String(""),
		"ms?": schema.Integer("", 0),
	}))
)

// parseSteps reads the named argument, a selector to click or a list of steps. The guest gets the steps as they were
// read.
func (c *call) parseSteps(argument string) ([]abi.Step, error) {
	var arguments map[string]json.RawMessage
	if err := json.Unmarshal(c.arguments, &arguments); err != nil {
		return nil, err
	}
	var selector string
	if given := arguments[argument]; len(given) == 0 || json.Unmarshal(given, &selector) == nil {
		if selector == "" {
			return nil, nil
		}
		return []abi.Step{{Action: "click", Selector: selector}}, nil
	}
	var steps []abi.Step
	checked, err := stepsSchema.Check(argument, arguments[argument])
	if err == nil {
		err = json.Unmarshal(checked, &steps)
	}
	if err == nil {
		err = checkSteps(argument, steps)
	}
	if err != nil {
		return nil, fault.New(fault.InvalidArgs, "bad-steps", "%v", err).
			Fix(`%s takes steps such as `+
				`[{"action":"type","role":"textbox","name":"Search","value":"x"},{"action":"press","value":"Enter"}].`,
				argument)
	}
	arguments[argument] = checked
	c.arguments, err = json.Marshal(arguments)
	return steps, err
}

func checkSteps(argument string, steps []abi.Step) error {
	if len(steps) > abi.MaxSteps {
		return fmt.Errorf("%s has %d steps, over the limit of %d", argument, len(steps), abi.MaxSteps)
	}
	for i, step := range steps {
		switch {
		case step.Ref+step.Selector+step.Role+step.Name == "" && !slices.Contains(pageActions, step.Action):
			return fmt.Errorf("%s[%d] needs a ref, a selector, or a role and a name", argument, i)
		case step.Value == "" && step.Action == "press":
			return fmt.Errorf("%s[%d] needs the key as its value", argument, i)
		case step.Value == "" && step.Action == "upload":
			return fmt.Errorf("%s[%d] needs the file's path as its value", argument, i)
		}
	}
	return nil
}
