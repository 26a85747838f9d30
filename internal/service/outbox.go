package service

import "context"

func (s *Service) addOutbox(context.Context) error { return nil }
