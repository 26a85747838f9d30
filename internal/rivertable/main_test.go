package rivertable_test

import (
	"testing"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }
