"""Exercises, quizzes and progress for students, and assignments for instructors."""
