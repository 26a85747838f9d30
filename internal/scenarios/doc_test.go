// Package scenarios_test plays the cases that the promises rest on through the whole service,
// on real Postgres and against the simulator over HTTP.
package scenarios_test

import (
	"testing"

	"github.com/sendonce/sendonce/internal/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }
