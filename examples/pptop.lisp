;;; Regions and garbage collections of SBCL, for pptop. Load it, and collections are marked.
;;;
;;;   (pptop:with-region ("parse" :units (length text)) ...)
;;;
;;; Try `pptop stat -- sbcl --load pptop.lisp --eval '(pptop:demo)' --quit`.
;;; Without pptop this file does nothing.

(defpackage :pptop (:use :cl :sb-alien) (:export :with-region :demo))
(in-package :pptop)

(let ((library (sb-ext:posix-getenv "PPTOP_LIBRARY")))
  (when library
    (load-shared-object library :dont-save t)))

(defmacro call (name &rest typed-arguments)
  "Calls a function of libpptop, if that has been loaded."
  `(let ((address (load-time-value (sb-sys:find-dynamic-foreign-symbol-address ,name))))
     (when address
       (alien-funcall (sap-alien (sb-sys:int-sap address)
                                 (function void ,@(mapcar #'first typed-arguments)))
                      ,@(mapcar #'second typed-arguments)))))

(defun begin-region (name)
  (call "pptop_region_begin" (c-string name)))

(defun end-region (name units)
  (call "pptop_region_units" ((unsigned 64) units))
  (call "pptop_region_end" (c-string name)))

(defmacro with-region ((name &key (units 0)) &body body)
  (let ((held (gensym)))
    `(let ((,held ,name))
       (begin-region ,held)
       (unwind-protect (progn ,@body)
         (end-region ,held ,units)))))

;;; SBCL has hooks only for after a collection, so wrap the function that does it.
(sb-int:encapsulate 'sb-kernel::collect-garbage 'pptop
                    (lambda (collect generation)
                      (call "pptop_gc_begin")
                      (multiple-value-prog1 (funcall collect generation)
                        (call "pptop_gc_end"))))

(defvar *kept*)

(defun demo ()
  (dotimes (round 5)
    (with-region ("cons" :units 4000000)
      (setf *kept* (make-list 4000000)))))
