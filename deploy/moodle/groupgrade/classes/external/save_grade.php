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
use core_external\external_single_structure;
use core_external\external_value;
use local_groupgrade\grader;
use mod_assign_external;

defined('MOODLE_INTERNAL') || die();

global $CFG;
require_once($CFG->dirroot . '/mod/assign/externallib.php');

/**
 * mod_assign_save_grade with a grader's rights, so that students see her name and not the service's.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class save_grade extends external_api {
    /**
     * Describes the parameters.
     *
     * @return external_function_parameters
     */
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'graderid' => new external_value(PARAM_INT, 'In whose name'),
            'grade' => new external_single_structure(
                mod_assign_external::save_grade_parameters()->keys,
                'The parameters of mod_assign_save_grade'
            ),
        ]);
    }

    /**
     * Saves it.
     *
     * @param int $graderid
     * @param array $grade
     */
    public static function execute(int $graderid, array $grade): void {
        ['grade' => $grade] = self::validate_parameters(self::execute_parameters(), compact('graderid', 'grade'));
        [, $cm] = get_course_and_cm_from_instance($grade['assignmentid'], 'assign');

        grader::act_in($cm, $graderid, function () use ($cm, $grade): void {
            if (!grader::within_reach($cm, [$grade['userid']])) {
                throw new \moodle_exception('outofreach', 'local_groupgrade');
            }
            mod_assign_external::save_grade(...array_values($grade));
        });
    }

    /**
     * There is no result.
     *
     * @return null
     */
    public static function execute_returns() {
        return null;
    }
}
