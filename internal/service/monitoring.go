package service

import (
	"context"
	"time"
)

func (s *Service) addMonitoring(context.Context) error {
	s.observeAttempt = func(string, time.Duration) {}
	return nil
}
