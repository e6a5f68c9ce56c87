package browsing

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
		"scroll", "upload", "back", "wait", "drag"}
	// pageActions need no element.
	pageActions = []string{"type", "press", "scroll", "back", "wait"}

	pointSchema = schema.List("", schema.Integer("", -100_000)).Then(checkPoint)

	stepsSchema = schema.List("", schema.Object(schema.Fields{
		"action": schema.String("", actions...), "ref?": schema.String(""), "selector?": schema.String(""),
		"role?": schema.String(""), "name?": schema.String(""), "value?": schema.String(""),
		"ms?": schema.Integer("", 0), "old?": schema.String(""), "answer?": schema.String(""),
		"to?": schema.String(""), "at?": pointSchema, "toAt?": pointSchema,
		"row?": schema.String(""), "column?": schema.String(""), "nth?": schema.String(""),
	}))
)

// Steps is an argument that holds a list of steps, or a selector to click.
type Steps []abi.Step

// UnmarshalJSON reads what [CheckSteps] has passed.
func (s *Steps) UnmarshalJSON(value []byte) error {
	var selector string
	if json.Unmarshal(value, &selector) != nil {
		return json.Unmarshal(value, (*[]abi.Step)(s))
	}
	if selector != "" {
		*s = Steps{{Action: "click", Selector: selector}}
	}
	return nil
}

// CheckSteps checks the named argument more closely than its published schema does, which is short to save the
// model's attention. It returns the steps as the sender meant them, so that the host and the guest read the same.
func CheckSteps(argument string, value []byte) ([]byte, error) {
	if value[0] == '"' { // a selector
		return value, nil
	}
	var steps Steps
	checked, err := stepsSchema.Check(argument, value)
	if err == nil {
		err = json.Unmarshal(checked, &steps)
	}
	if err == nil {
		err = checkSteps(argument, steps)
	}
	if err != nil {
		const example = `[{"action":"type","role":"textbox","name":"Search","value":"x"},` +
			`{"action":"press","value":"Enter"}]`
		return nil, fault.New(fault.InvalidArgs, "bad-steps", "%v", err).
			Fix("%s takes steps such as %s.", argument, example)
	}
	return checked, nil
}

func checkPoint(path string, value []byte) ([]byte, error) {
	var point []int
	if json.Unmarshal(value, &point) != nil || len(point) != 2 {
		return nil, fmt.Errorf("%s must be [x, y]", path)
	}
	return value, nil
}

func checkSteps(argument string, steps []abi.Step) error {
	if len(steps) > abi.MaxSteps {
		return fmt.Errorf("%s has %d steps, over the limit of %d", argument, len(steps), abi.MaxSteps)
	}
	for i, step := range steps {
		switch {
		case !step.NamesElement() && (!slices.Contains(pageActions, step.Action) || step.Old != ""):
			return fmt.Errorf("%s[%d] needs a ref, a selector, or a role and a name", argument, i)
		case step.Old != "" && step.Action != "type":
			return fmt.Errorf("%s[%d] has old, which is for type", argument, i)
		case (step.To != "" || step.ToAt != nil) && step.Action != "drag":
			return fmt.Errorf("%s[%d] has to or toAt, which are for drag", argument, i)
		case step.Value == "" && step.Action == "type" && !step.NamesElement():
			return fmt.Errorf("%s[%d] needs the text as its value, or an element to empty", argument, i)
		case step.Value == "" && step.Action == "press":
			return fmt.Errorf("%s[%d] needs the key as its value", argument, i)
		case step.Value == "" && step.Action == "upload":
			return fmt.Errorf("%s[%d] needs the file's path as its value", argument, i)
		}
	}
	return nil
}
