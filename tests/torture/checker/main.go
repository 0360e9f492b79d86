// Checks a history of registers for linearizability, with Porcupine.
//
//	checker HISTORY.json PICTURE.html
//
// Exits with 1, and draws the picture, if a register's history is not linearizable.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"time"

	"github.com/anishathalye/porcupine"
)

const patience = 2 * time.Minute

// An absent item has the value 0.
type call struct {
	Client   int
	Register int
	Kind     string // read, write or swap
	Expected int64  // by a swap
	Value    int64  // read or written
	Outcome  string // ok, refused or unknown
	Start    int64
	End      int64
}

func step(state, input, _ any) (bool, any) {
	c := input.(call)
	switch {
	case c.Kind == "read":
		return state == c.Value, state
	case c.Kind == "write":
		return true, c.Value
	case state == c.Expected:
		return c.Outcome != "refused", c.Value
	default:
		return c.Outcome != "ok", state
	}
}

var model = porcupine.Model{
	Init:              func() any { return int64(0) },
	Step:              step,
	DescribeOperation: func(input, _ any) string { return fmt.Sprintf("%+v", input) },
}

// An unknown write may take effect at any later time, or never.
func operations(calls []call) []porcupine.Operation {
	var history []porcupine.Operation
	for _, c := range calls {
		if c.Outcome == "unknown" {
			c.End = math.MaxInt64
		}
		history = append(history,
			porcupine.Operation{ClientId: c.Client, Input: c, Call: c.Start, Return: c.End})
	}
	return history
}

func main() {
	text, err := os.ReadFile(os.Args[1])
	var calls []call
	if err == nil {
		err = json.Unmarshal(text, &calls)
	}
	if err != nil {
		log.Fatal(err)
	}
	registers := map[int][]call{}
	for _, c := range calls {
		registers[c.Register] = append(registers[c.Register], c)
	}
	for register, calls := range registers {
		result, info := porcupine.CheckOperationsVerbose(model, operations(calls), patience)
		if result == porcupine.Unknown {
			log.Fatalf("register %d: no verdict in %v", register, patience)
		}
		if result == porcupine.Illegal {
			if err := porcupine.VisualizePath(model, info, os.Args[2]); err != nil {
				log.Print(err)
			}
			log.Fatalf("register %d is not linearizable: see %s", register, os.Args[2])
		}
	}
}
