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

use cm_info;
use core_external\external_api;
use core_external\external_function_parameters;
use core_external\external_multiple_structure;
use core_external\external_single_structure;
use core_external\external_value;
use local_groupgrade\grader;

/**
 * What a person may grade in a course, and whom, with every override on single activities.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class get_rights extends external_api {
    /**
     * Describes the parameters.
     *
     * @return external_function_parameters
     */
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'courseid' => new external_value(PARAM_INT, 'The course'),
            'graderid' => new external_value(PARAM_INT, 'The person'),
        ]);
    }

    /**
     * Her rights.
     *
     * @param int $courseid
     * @param int $graderid
     * @return array
     */
    public static function execute(int $courseid, int $graderid): array {
        self::validate_parameters(self::execute_parameters(), compact('courseid', 'graderid'));
        $context = \context_course::instance($courseid);
        grader::require_caller($context);

        return grader::act_as($graderid, function () use ($context, $courseid, $graderid): array {
            $hers = array_filter(get_fast_modinfo($courseid)->get_cms(), fn($cm) => grader::may_grade($cm, $graderid));
            $incourse = has_any_capability(['mod/assign:grade', 'mod/quiz:grade'], $context);
            return [
                'grades' => $hers || ($incourse && is_enrolled($context, $graderid, '', true)),
                'unlimited' => has_all_capabilities(['moodle/site:accessallgroups', 'mod/assign:manageallocations'], $context),
                'activities' => array_map(fn($cm) => self::describe($cm), $hers),
            ];
        });
    }

    /**
     * The current user's rights in an activity that she may grade.
     *
     * @param cm_info $cm
     * @return array
     */
    private static function describe(cm_info $cm): array {
        $activity = [
            'cmid' => $cm->id,
            'section' => get_section_name($cm->course, $cm->sectionnum),
            'mayrelease' => has_capability('mod/assign:releasegrades', $cm->context),
            'groupmates' => grader::group_mates($cm),
            'allocated' => grader::allocated($cm),
        ];
        return array_filter($activity, fn($value) => $value !== null);
    }

    /**
     * Describes the result.
     *
     * @return external_single_structure
     */
    public static function execute_returns(): external_single_structure {
        $user = new external_value(PARAM_INT, 'A user');
        return new external_single_structure([
            'grades' => new external_value(PARAM_BOOL, 'Whether she may grade anything in the course'),
            'unlimited' => new external_value(PARAM_BOOL, 'Whether neither groups nor allocations limit her in the course'),
            'activities' => new external_multiple_structure(new external_single_structure([
                'cmid' => new external_value(PARAM_INT, 'A quiz or assignment that she may grade'),
                'section' => new external_value(PARAM_RAW, 'The name of its section, as HTML'),
                'mayrelease' => new external_value(PARAM_BOOL, 'Whether she may release grades in a marking workflow'),
                'groupmates' => new external_multiple_structure($user, 'If separate groups limit her', VALUE_OPTIONAL),
                'allocated' => new external_multiple_structure($user, 'If marker allocation limits her', VALUE_OPTIONAL),
            ])),
        ]);
    }
}
