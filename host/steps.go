package host

import (
	"encoding/json"
	"fmt"

	"airlock/host/internal/schema"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

var stepsSchema = schema.List("", schema.Object(schema.Fields{
	"action": schema.String("", "click", "type", "choose", "press", "wait"), "selector?": schema.String(""),
	"role?": schema.String(""), "name?": schema.String(""), "value?": schema.String(""), "ms?": schema.Integer("", 0),
}))

// parseSteps reads the interact argument: a selector to click, or a list of steps.
func parseSteps(interact json.RawMessage) ([]abi.Step, error) {
	var selector string
	if len(interact) == 0 || json.Unmarshal(interact, &selector) == nil {
		if selector == "" {
			return nil, nil
		}
		return []abi.Step{{Action: "click", Selector: selector}}, nil
	}
	var steps []abi.Step
	checked, err := stepsSchema.Check("interact", interact)
	if err == nil {
		err = json.Unmarshal(checked, &steps)
	}
	if err == nil {
		err = checkSteps(steps)
	}
	if err != nil {
		return nil, fault.New(fault.InvalidArgs, "bad-steps", "%v", err).
			Fix(`interact takes a CSS selector, or steps such as [{"action":"type","role":"textbox","name":"Search","value":"x"},{"action":"press","value":"Enter"}].`)
	}
	return steps, nil
}

func checkSteps(steps []abi.Step) error {
	if len(steps) > abi.MaxSteps {
		return fmt.Errorf("interact has %d steps, over the limit of %d", len(steps), abi.MaxSteps)
	}
	for i, step := range steps {
		hasTarget := step.Selector != "" || step.Role != "" || step.Name != ""
		switch {
		case !hasTarget && step.Action != "press" && step.Action != "wait":
			return fmt.Errorf("interact[%d] needs a selector, or a role and a name", i)
		case step.Value == "" && step.Action == "press":
			return fmt.Errorf("interact[%d] needs the key as its value", i)
		}
	}
	return nil
}
