<?php
// This file is part of Moodle - https://moodle.org/
//
// Moodle is free software: you can redistribute it and/or modify
// it under the terms of the GNU General Public License as published by
// the Free Software Foundation, either version 3 of the License, or
// (at your option) any later version.
//
// Moodle is distributed in the hope that it will be useful,
// but WITHOUT ANY WARRANTY; without even the implied warranty of
// MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the
// GNU General Public License for more details.
//
// You should have received a copy of the GNU General Public License
// along with Moodle.  If not, see <https://www.gnu.org/licenses/>.

namespace local_groupgrade\external;

use core_external\external_api;
use core_external\external_function_parameters;
use core_external\external_multiple_structure;
use core_external\external_single_structure;
use core_external\external_value;
use local_groupgrade\attempts;
use local_groupgrade\grader;
use mod_quiz\event\question_manually_graded;
use mod_quiz\quiz_attempt;
use question_usage_by_activity;

/**
 * Marks quiz questions as the manual grading report does. An attempt gets all its marks or none.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class mark_attempts extends external_api {
    /**
     * Describes the parameters.
     *
     * @return external_function_parameters
     */
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'quizid' => new external_value(PARAM_INT, 'The quiz'),
            'graderid' => new external_value(PARAM_INT, 'In whose name'),
            'attempts' => new external_multiple_structure(new external_single_structure([
                'id' => new external_value(PARAM_INT, 'The attempt'),
                'userid' => new external_value(PARAM_INT, 'The student'),
                'marks' => new external_multiple_structure(new external_single_structure([
                    'slot' => new external_value(PARAM_INT, 'The question\'s place in the quiz'),
                    'mark' => new external_value(PARAM_FLOAT, 'The mark', VALUE_REQUIRED, null, NULL_NOT_ALLOWED),
                    'comment' => new external_value(PARAM_RAW, 'The comment, as plain text'),
                    'seal' => new external_value(PARAM_ALPHANUM, 'As local_groupgrade_get_attempts gave it'),
                ])),
            ])),
        ]);
    }

    /**
     * Marks each attempt, or says why not.
     *
     * @param int $quizid
     * @param int $graderid
     * @param array $attempts
     * @return array
     */
    public static function execute(int $quizid, int $graderid, array $attempts): array {
        $params = self::validate_parameters(self::execute_parameters(), compact('quizid', 'graderid', 'attempts'));
        [, $cm] = get_course_and_cm_from_instance($quizid, 'quiz');

        return grader::act_in($cm, $graderid, function () use ($cm, $params): array {
            $quiz = new attempts($cm);
            $hers = grader::within_reach($cm, array_column($params['attempts'], 'userid'));
            $fixed = $quiz->fixed($hers);
            $results = [];
            foreach ($params['attempts'] as ['id' => $id, 'userid' => $userid, 'marks' => $marks]) {
                $attempt = $quiz->of($userid);
                $refusal = match (true) {
                    !in_array($userid, $hers) => 'outofreach',
                    $attempt?->get_attemptid() != $id => 'otherattempt',
                    in_array($userid, $fixed) => 'fixed',
                    default => self::mark($attempt, $marks),
                };
                $results[] = ['userid' => $userid, 'refusal' => $refusal];
            }
            return $results;
        });
    }

    /**
     * Why these marks cannot be given, if there is a reason.
     *
     * @param question_usage_by_activity $usage
     * @param array $marks
     * @return string|null
     */
    private static function objection(question_usage_by_activity $usage, array $marks): ?string {
        foreach ($marks as ['slot' => $slot, 'mark' => $mark, 'seal' => $seal]) {
            if (!in_array($slot, $usage->get_slots())) {
                return 'otherattempt';
            }
            $qa = $usage->get_question_attempt($slot);
            if (attempts::seal($qa) !== $seal) {
                return 'changed';
            }
            if ($qa->get_max_mark() <= 0 || $mark < 0 || $mark > $qa->get_max_mark()) {
                return 'outofrange';
            }
        }
        return null;
    }

    /**
     * Stores the marks, the attempt's total and the quiz's grade. If someone marks one of these questions at the same
     * moment, the database's unique index on a question's steps stops whoever is second.
     *
     * @param quiz_attempt $attempt
     * @param array $marks
     * @return string|null Why nothing was stored.
     */
    private static function mark(quiz_attempt $attempt, array $marks): ?string {
        global $DB;

        $usage = \question_engine::load_questions_usage_by_activity($attempt->get_uniqueid());
        if ($objection = self::objection($usage, $marks)) {
            return $objection;
        }
        $transaction = $DB->start_delegated_transaction();
        foreach ($marks as ['slot' => $slot, 'mark' => $mark, 'comment' => $comment]) {
            $html = $comment === '' ? '' : '<p>' . nl2br(htmlspecialchars($comment, ENT_NOQUOTES), false) . '</p>';
            $usage->manual_grade($slot, $html, $mark, FORMAT_HTML);
        }
        \question_engine::save_questions_usage_by_activity($usage);
        $DB->update_record('quiz_attempts', [
            'id' => $attempt->get_attemptid(),
            'sumgrades' => $usage->get_total_mark(),
            'timemodified' => time(),
        ]);
        $attempt->get_quizobj()->get_grade_calculator()->recompute_final_grade($attempt->get_userid());
        $transaction->allow_commit();

        foreach (array_column($marks, 'slot') as $slot) {
            question_manually_graded::create([
                'objectid' => $attempt->get_question_attempt($slot)->get_question_id(),
                'courseid' => $attempt->get_courseid(),
                'context' => $attempt->get_quizobj()->get_context(),
                'other' => ['quizid' => $attempt->get_quizid(), 'attemptid' => $attempt->get_attemptid(), 'slot' => $slot],
            ])->trigger();
        }
        return null;
    }

    /**
     * Describes the result.
     *
     * @return external_multiple_structure
     */
    public static function execute_returns(): external_multiple_structure {
        return new external_multiple_structure(new external_single_structure([
            'userid' => new external_value(PARAM_INT, 'The student'),
            'refusal' => new external_value(PARAM_ALPHA, 'Null, or outofreach, otherattempt, fixed, changed or outofrange'),
        ]));
    }
}
